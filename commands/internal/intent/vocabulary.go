package intent

// politeWords add nothing to a command.
const politeWords = `please pls plz kindly thanks thank thx ty cheers now ok okay`

// pronouns stand for the job that a thread is about.
const pronouns = `it its this that`

// fillers are never part of a name that is typed without quotes, unless a job is known by it.
const fillers = politeWords + " " + pronouns + `
	i im ive id me my mine we us our you your u they them these those
	hi hey hello yo hjob bot sorry asap
	is are was were be been am isnt arent wasnt werent do does did dont doesnt didnt has have had hasnt havent
	can could would will should cant couldnt wont shouldnt
	what whats why whys when whens where wheres who whos which how hows if whenever because unless until till til
	here there again too also just only everything anything something`

// joiners may be inside a name, as in "end of day", but not at either end.
const joiners = `a an the of to for from in on at by with and or about as so but`

const timeWords = `today todays tonight tonights yesterday yesterdays tomorrow overnight morning mornings afternoon
	evening night nights weekend last past previous next ago since earlier recently lately currently noon midnight
	minute minutes min mins hour hours hr hrs day days week weeks month months quarter year years
	monday tuesday wednesday thursday friday saturday sunday pm oclock`

// ordinaryWords decide nothing. They are here so that they are not taken for part of a job's name.
const ordinaryWords = `
	able actually after ago ahead all almost already always another any anybody anymore anyone anyway apparently
	around ask asked asking away awful back bad badly basically before behind being believe best better between big bit
	both bother brief bring buddy came chance clue come coming complete completely couple course curious damn dear
	definitely display doing down dude during each early either else enough entire especially even ever every exactly
	expected explain extremely far fast feel feels fetch few figure find fine first folks forever found full get gets
	getting give given go goes going gone good got gotten great guess guys half happen hard having he hell her him his
	hmm honestly hope huge idea ideas instead interested into keep keeps kept kind kinda know least left less let lets
	like likely list little lol long look looked looking looks lot lots made make makes making man many mate may maybe
	mean might mind moment more most much must myself named need needed needs never new nice no nobody none nope
	normal normally not nothing noticed off often oh old omg once one ones open other others ought out over own per
	perhaps possible possibly pretty print probably pull put question quick quickly quite rather real really reason
	recent regarding right said same saw say says see seem seemed seems seen seriously several she show showing shown
	some somebody somehow someone sometimes soon sort started starting still stuff such super supposed sure take taken
	takes taking team tell than thats their then theres thing things think though thought three through time times
	told took totally tried try trying twice two ugh um under understand up urgent use used using usual usually very
	via view wanna want wanted wants way well went whatever whether while whole whose without wonder wondering work
	working works worried wow wtf yeah yes yet youre four five six seven eight nine ten twelve twenty
	job jobs run runs ran app apps application applications query queries task tasks dag pipeline script workflow batch
	spark hive tez mapreduce mr hadoop yarn airflow oozie cluster clusters channel number executor executors
	reducer reducers mapper mappers stage stages user users called matching latest newest current weekly
	atm btw fyi imo afaik idk tbh eod rn sir madam bro boss manager colleague everybody anywhere somewhere
	act acting acts appear appears behave behaving bother cant deal doubt expect fell happens hit hits hitting
	kindly lost mess messed messy odd sad sits sitting sluggish strange stopped struggling suddenly super terrible
	threw throwing throws timeout timed tips trouble unhappy wait went wonky
	heap gc spill spilling spills shuffle straggler stragglers disk node nodes exit code`
