package intent

// cue is some ways to ask for a verb.
type cue struct {
	verb string
	flag string // a switch that these words ask for
	phrases
}

const (
	alerting = "alert|alerts|alerting|notification|notifications|notifying|ping|pings|pinging|page|pages|paging|" +
		"warnings|waking|messages|messaging|telling|bugging|bothering|spamming|spam|nagging|warning|reminding|" +
		"noise|sending"
	tell         = "tell|ping|alert|notify|warn|dm|message|page|wake|remind|email|text|inform"
	alerted      = "alerted|notified|pinged|paged|warned|told"
	dont         = "dont|not|never|stop|quit"
	request      = "please|pls|you|u|just|and|hjob|hey|lets"
	jobsPlural   = "jobs|apps|applications|queries|runs|pipelines"
	operatingAny = "kill|cancel|abort|restart|rerun|retry|resubmit|terminate|delete|relaunch|retrigger|requeue|bounce"
	lateness     = "late|delayed|overdue|behind|lagging|overrunning"
	resources    = "memory|ram|cpu|cores|vcores|containers|resources|capacity|compute|hdfs"
	anyJob       = "what|whats|anything|everything|something|any|anyone|anybody|who|whos|which"
	quieting     = "mute|muted|unmute|unmuted|silence|silenced|snooze|snoozed"
	comparative  = "slower|longer|faster|quicker|shorter|worse|better|bigger|larger|smaller"
)

// The words for a state both ask for a list of jobs and narrow it.
const (
	failing = "fail|fails|failed|failing|failure|failures|broke|broken|breaks|break|die|died|dies|" +
		"crash|crashed|crashes|crashing|errored|erroring|oom|oomed|oomd|blew|bombed|red|unsuccessful"
	stalling   = "stuck|stall|stalled|stalls|stalling|hung|hang|hanging|hangs|frozen|froze|wedged|jammed"
	working    = "running|active|live|executing|ongoing|underway|inflight"
	waiting    = "waiting|queued|pending|accepted"
	succeeding = "succeed|succeeded|successful|successfully|success|passed"
)

// aboutSettings are questions that use the words of a wish. They come first, so that "is it muted?" offers no mute.
var aboutSettings = []cue{
	{verb: "diagnose", phrases: anyOf("me|us|know when JOB|it|this will")},
	{verb: "alerts", flag: "changes", phrases: anyOf(
		"who .. muted|unmuted|silenced|claimed|snoozed",
		"^ did|has _ "+quieting+"|claim",
		"^ have i|we|you|they "+quieting,
		"why|when did|would _ "+quieting+"|claim",
		"if|whether someone|somebody|anyone|anybody "+quieting,
	)},
	{verb: "unsubscribe", phrases: anyOf(
		"remove|cancel|delete|drop|end|stop ... subscription|subscriptions",
	)},
	{verb: "subscriptions", phrases: anyOf(
		"is|are|what|whats|which|show|list|anything ... muted|snoozed|silenced",
		"am|are|is|what|whats|which|who|whos ... subscribed",
		"what|which ... am|are i|we|you following|watching|tracking|monitoring",
		"what|which ... do|have|did i|we follow|watch|own|claimed|claim|mute|subscribe",
		"^ did|has|have _ subscribe|subscribed|unsubscribe|unsubscribed",
		"subscription|subscriptions|subs",
		"my|our|list|show|any|all|what|which|current|active .. mutes|claims",
		"^ mutes|claims $",
		"what|which .. do|does|will|would|am|are|is i|we|this|channel ... "+alerted+"|alerts|hear|signed",
		"^ will|would|do|does|am|are i|we|this|anyone ... "+alerted+"|hear",
		"^ will|would|do|does i|we|this|anyone .. get .. alert|alerts|page|ping|notification|notifications",
		"^ am|are|is i|we|you|this|anyone .. following|watching|tracking|monitoring",
		"^ do|does i|we|this|anyone .. follow|watch",
		"my|our|channels watches|watchlist|follows",
		"alert|notification settings|preferences|setup",
		"^ when|how|is|does .. the mute|snooze",
		"^ are|is .. alerts|alerting|notifications .. on|off|enabled|disabled $",
		"^ are|is alerts|alerting|notifications on|off|enabled|disabled for",
		"who owns|gets|hears|follows|watches",
		"what|which alerts|notifications do|does|will i|we|this .. get",
	)},
	{verb: "alerts", phrases: anyOf(
		"why|did|didnt|was|wasnt|were|have|has ... "+alerted,
		"why|did|didnt ... get|got|no|any|send|sent .. alert|alerts|notification|notifications|ping|page|warning",
		"why|did|didnt .. you|hjob|u .. "+tell,
		"did JOB alert|page",
		"did you|hjob|u send",
		"nobody|noone|never|wasnt|werent .. "+alerted,
		"no one told|alerted|warned",
		"never|didnt get|got|received|receive .. alert|notification|ping|page|warning",
		"what did|have i|we miss|missed",
		"alert|alerts history|log",
		"history|log of alerts",
	)},
}

// aboutPeople ask who has to do with a job: its owners, or those who were told of it.
var aboutPeople = []cue{
	{verb: "alerts", phrases: anyOf("who|whos .. " + alerted)},
	{verb: "alerts", flag: "changes", phrases: anyOf("who .. muted|unmuted|silenced|snoozed")},
	{verb: "diagnose", phrases: anyOf("who .. killed|stopped|cancelled|broke|blocking|blocks|holding|slowing")},
	{verb: "subscriptions", phrases: anyOf(
		"^ .. who|whos|whom|whose",
		"know|tell|ask|find .. who|whose",
		"which|what team|person|people|group",
		"^ owner|owners|ownership|maintainer|contact",
		"is|whats|are the|its owner|owners|maintainer|contact",
		"JOB owner|owners|ownership|maintainer|contact $",
		"^ is|does|do|has .. own|owns|owned|claimed",
		"^ is JOB|it|this mine|ours|claimed|owned",
		"have|has an|no owner",
		"point of contact",
		"^ the owner|maintainer|contact of|for JOB $",
	)},
}

// wishes would change something. A negation comes before what it negates.
var wishes = []cue{
	{verb: "unmute", phrases: anyOf(
		"unmute|unsnooze|unsilence|unpause|reenable",
		dont+" .. mute|muting|silence|silencing|snooze",
		"turn|switch ... back on",
		"resume|restore ... "+alerting,
		"remove|cancel|end|lift|undo .. mute",
		"start "+alerting+" ... again",
		"enable|allow|can ... alert|alerts|notifications ... again",
		"off mute|snooze",
	)},
	{verb: "subscribe", phrases: anyOf(dont + " .. unsubscribe")},
	{verb: "unsubscribe", phrases: anyOf(
		"unsubscribe|unsub|unfollow|unwatch",
		dont+" .. subscribe|follow|following|watch|watching|tracking|monitoring",
		"take|remove me|us off|from",
		"remove|drop|take .. JOB .. from|off .. channel|list|watchlist|alerts|here",
		"opt out",
		"longer ... follow|watch|track",
	)},
	{verb: "claim", flag: "remove", phrases: anyOf(
		"unclaim|disown",
		"isnt|not|longer mine|ours",
		dont+"|longer .. claim|own",
		"give up ... JOB|claim",
		"remove|drop|release .. claim",
	)},
	{verb: "mute", phrases: anyOf(
		"mute|silence|snooze|shush|hush|suppress|stfu",
		"shut up",
		"be|keep quiet",
		"^ quiet|ignore|ack|acknowledge",
		"stop|quit|pause|disable|enough|kill ... "+alerting,
		"turn|switch JOB|it|this|them|these off",
		"turn|switch off JOB|it|this|them|these",
		"turn|switch|tone|dial|cut off|down|back ... "+alerting,
		alerting+" ... off|down",
		"no more $",
		"no more .. JOB|of|"+alerting,
		"dont|not|never .. "+tell+"|bug|bother|spam me|us",
		"dont|not|longer want|need|care ... hear|about|"+alerting,
		"leave me alone",
		"sick|tired of .. JOB|it|this|these|hearing|"+alerting,
		"too|so|very noisy|chatty|spammy|loud",
		"too many "+alerting,
		"ignore|disregard|pause .. JOB|it|this ... WHEN",
		request+" ignore|disregard|ack|acknowledge",
		"no|hold|skip|without "+alerting+" ... WHEN $",
		"no need to "+tell,
		"^ .. enough .. $",
		"^ stop .. $",
		"false alarm|positive",
		"go away",
		"spamming|flooding|spam",
		"cool it",
		"hold|fewer|less .. "+alerting,
		"know|aware ... stop $",
		"please|it stop $",
	)},
	{verb: "subscribe", phrases: anyOf(
		"subscribe",
		"^ sub|watch|follow|monitor|track",
		request+"|to watch|follow|monitor|track",
		tell+" me|us|PERSON|here when|whenever|once",
		tell+" me|us|PERSON|here if ... fails|breaks|stalls|hangs|dies|crashes|gets|goes|takes|runs|ever|misses",
		tell+" me|us|PERSON|here if ... isnt|not|hasnt|doesnt|late|FIGURE",
		"ping|alert|notify|warn|dm|page|wake me|us",
		"ping|alert|notify|warn|tell .. channel|team",
		"^ ping|notify|warn ... when|whenever|if",
		"let me|us know when|whenever|if|once|about",
		"keep me|us posted|updated|informed",
		"keep an eye",
		"sign me|us up",
		"add me|us to",
		"a heads up",
		"heads up if|when|whenever",
		"want|like|wanna|need|can|could ... be|get "+alerted,
		"want|like|wanna|need to know|hear when|whenever",
		"want|like|wanna|need to know|hear if ... fails|breaks|stalls|hangs|ever",
		"want|like|send|post|enable|add|create|set|setup ... alert|alerts|notifications",
		"send|post|route|forward|put|report|announce ... "+failing+"|alerts|problems ... here|channel",
		"add ... JOB ... channel|watchlist|alerts",
		"add|include|put .. channel|me|us .. JOB",
		"loop|cc me|us",
		"shout|holler|yell .. if|when",
		"if|when|whenever JOB|it|this ... "+tell+" me|us|PERSON|here $",
		tell+" me|us in case",
		"^ alert|notify|warn .. on|about|of JOB",
		"start|begin watching|following|tracking|monitoring",
		"channel|here .. get|receive ... updates|alerts|notifications",
		"updates ... forward|future",
		"must|should|needs|has .. land|ready|end|arrive FIGURE",
		"^ .. sla|deadline for|of JOB is",
		"can|could i|we get .. alert|alerts|notifications",
		"how .. i|we get|receive .. "+alerted+"|alerts|notifications",
		"turn|switch on ... "+alerting,
		"must|should|needs|has .. finish|done|finished|complete FIGURE",
		"set|add ... deadline|sla",
	)},
	{verb: "claim", phrases: anyOf(
		"claim|reassign",
		"assign JOB|it|this|me|PERSON",
		"JOB|it|this|that|its|thats .. mine|ours $",
		"JOB is|are mine|ours",
		"JOB is my|our job $",
		"i|we|PERSON own|owns|maintain|maintains",
		"belongs|belong to",
		"owned by PERSON|me",
		"give|hand|transfer ... to PERSON",
		"hand|transfer ... to me|us",
		"make|im|am|set|change ... owner",
		"take|taking ownership",
		// A job, too, can be "taking over an hour".
		"i|im|ill|we|were|me|PERSON .. take|taking over",
		"^ take|taking over",
		"take|taking over JOB|it|this",
		"im|am|were responsible",
		"under my name",
		"ill|will|can|me take|own|adopt it|this|that|JOB",
	)},
	{verb: Operate, phrases: anyOf(
		"^ stop|"+operatingAny,
		request+" stop|"+operatingAny,
		"can|could|want|need|how .. "+operatingAny+" JOB|it|this",
		"^ run|start|trigger|launch|submit JOB|it|this",
		request+" run|start|trigger|launch|submit JOB|it|this again",
		"^ re run|start|try",
		"^ kick .. off",
	)},
}

// aboutAJob is tried in order. A job that is named with none of these is diagnosed.
var aboutAJob = []cue{
	// Someone who asks what to do has only mentioned the log, or the alert.
	{verb: "diagnose", phrases: anyOf(
		"^ .. log|logs|alert says|said|shows",
		"what do|should i|we do",
		"how .. i|we fix",
	)},
	{verb: "compare", phrases: anyOf(
		"compare|compared|comparison|comparing|diff|vs|versus|difference|differences|differ|differently",
		"what|whats|anything|is|how .. different",
		"different from|than|to|WHEN",
		"what|whats|anything .. changed",
		"anything|something change",
		"more|less|fewer .. than WHEN|before",
		comparative+" ... than .. WHEN|JOB|before|previous|last",
		"as long|slow|fast as .. WHEN|JOB|before|previous|last|normal|usual",
		"JOB .. against|alongside|beside .. JOB",
		"JOB next to JOB",
		"side by side",
		comparative+" .. on|in|last WHEN",
		"was ... "+comparative+" .. WHEN|before",
		"used to take|be|run|finish",
		"regress|regressed|regression|doubled|tripled|delta",
	)},
	{verb: "logs", phrases: anyOf(
		"log|logs|logfile|logfiles|stderr|stdout|syslog|stacktrace|traceback",
		"^ tail",
		request+" tail",
		"^ JOB output|exception $",
		"^ JOB error message $",
		"stack|back trace",
		"error|console|task|driver|executor|container output",
		"whats|what|which|show|see|get|give|paste|print|send ... exception|exceptions|stack|trace",
		"whats|what|show|see|get|give|paste|print|send ... error message|messages|text",
		"did|does JOB|it print|output|throw|say",
		"full|whole|entire|complete|actual|exact|raw error|errors|exception|output",
	)},
	{verb: "history", phrases: anyOf(
		"history|hist|trend|trends|trending|chart|graph|plot|durations|runtimes",
		"how long ... usually|normally|typically|generally|average",
		"how long does|should",
		"usual|typical|average|normal .. time|duration|runtime",
		"past|previous|recent|earlier|last|all|list|show|old|FIGURE .. runs",
		"runs of|for",
		"JOB runs $",
		"JOB runs WHEN",
		"how often|frequently|regularly|stable|consistent",
		"success|failure|fail|error|pass rate|rates|ratio|count",
		"since when",
		"when did ... start|begin "+failing+"|getting|being|slowing",
		"how many .. runs|failures|days|nights",
		"every|each day|night|time|week|morning",
		"in a row",
		"average|avg|median|baseline|p95|stats|statistics|reliability|recurring|pattern",
		"last successful|good|green|success",
		"how has|have ... lately|recently|behaved",
		"slowing down",
		"growing|creeping|degrading|executions",
		"last|past few|couple .. times|runs",
		"^ when did|does JOB run|start $",
		"has|did .. ever",
		"fastest|slowest|longest|shortest .. run",
		"over week|month",
		"^ does|do ... lot|often $",
		"how many times",
		"getting|gotten|got|become|becoming .. slower|faster|worse",
		"over time",
		"how has|have ... been",
		"always ... slow|fail|long",
		"flaky|reliable|unreliable",
		"first time $",
		"when did|was ... last",
		"track record",
		"run times",
		"usually|normally this",
		"whats|is normal|typical|usual for",
		"how has|have ... performed|done",
		"been taking ... lately|recently|days|weeks|months",
		"how long has|have ... been taking",
		"when|time ... usually|normally|typically",
		"has|have ... fail|failed|slow|stalled|happened ... before",
	)},
	{verb: "alerts", phrases: anyOf(
		"alerts|notifications",
		"any|last|latest|that alert",
	)},
	{verb: "queues", phrases: anyOf(
		"better|best|quieter|quietest|good|different|another .. time|hour|slot|queue",
		"when should|can|to ... run|schedule|start",
		"what time should",
		"reschedule",
	)},
	{verb: "diagnose", flag: "details", phrases: anyOf(
		"details|detail|detailed|counters|timeline",
		"how much .. "+resources,
		"usage|cost|costs|costing", // the verb of that name takes no job
		"tell me more",
		"more info|information",
	)},
	{verb: "diagnose", phrases: anyOf(
		"diagnose|diagnosis|diag|debug|analyze|analyse|investigate|inspect|troubleshoot|check|examine|explain|look",
		"why|whys|wtf|wrong|happened|happening|matter|status|state|eta|progress|cause|problem|problems|issue|issues",
		"slow|slower|slowly|stuck|stalled|stall|hung|hang|hangs|hanging|frozen|crawling|late|delayed|forever|ages",
		"fail|fails|failed|failing|failure|broke|broken|died|die|dead|dying|crash|crashed|crashing|error|errors|oom",
		"killed|running|waiting|pending|queued|done|finish|finished|succeed|succeeded|healthy|alive|moving",
		"fix|tune|tuning|optimize|optimise|improve|speed|faster|advice|skew|skewed",
		"go|goes|gone|went through",
		"whats|what .. up|going",
		"how|hows ... doing|going|go|long",
		"is|was ... ok|okay|fine|alright",
		"what should|do|can i|we do",
		"what now",
		"update|updates|news",
		"should|shall|do|must i|we ... wait|"+operatingAny,
		"safe|ok|okay|worth|better .. waiting|"+operatingAny,
	)},
}

// aboutTheSite is tried in order when no job is named.
var aboutTheSite = []cue{
	{verb: "rules", phrases: anyOf(
		"RULE",
		"rules|rule|indicators|heuristics|thresholds",
		"what|which checks",
		"what do|does you|hjob|it check|look|detect",
	)},
	{verb: "help", phrases: anyOf(
		"what|whatever .. can|do you|u|hjob do",
		"what can i ask|say|do|type $",
		"what can i ask",
		"what does hjob|this .. do",
		"who|what are you",
		"what is hjob",
		"how do|does|to .. use|work|works",
		"commands|instructions|manual|docs",
		"get|getting started",
		"^ what do you know $",
		"im lost|confused|new",
		"how .. i ask",
		"my options",
	)},
	{verb: "report", phrases: anyOf(
		"report|reports|summary|summarize|summarise|digest|recap|overview|roundup|rundown|highlights",
		"slowest|regressed|regressions",
		"sum up",
		"how was|did|were .. WHEN",
		"how ... we|were|things|everything .. do|doing|going|go",
		"how did|are we|things",
		"how did|has|have ... cluster|queue|QUEUE|platform|hadoop .. do|go|perform|done|performed|doing",
		"how was|were .. cluster|queue|QUEUE|platform|hadoop ... WHEN",
		"stats|statistics|kpi|kpis|scorecard",
		"weekly|WHEN numbers|figures",
		"healthy|health .. platform|cluster",
		"hjob|advice .. saved",
		"what happened WHEN",
		"getting|gotten|got slower|worse",
		"what|which ... should|could|can i|we fix|tune|optimize|optimise|improve",
		"best|top|biggest .. fixes|wins|savings",
		"where|what|how .. i|we .. save|cut|reduce|economize",
		"savings",
	)},
	{verb: "usage", phrases: anyOf(
		"usage|cost|costs|costing|spend|spending|spent|expensive|chargeback|budget|money|utilization|utilisation",
		"showback|bill|pay|paying|dollars|euros|costliest|priciest|consumption|inefficient|efficiency",
		"waste|wastes|wasted|wasting|wasteful|overallocated|overprovisioned|reserved",
		"core|cpu|memory|gb hours",
		"burn|burning",
		"team|teams|department ... most|memory|cpu|resources",
		"overrequests|overrequesting|overallocates|offenders",
		"heaviest|biggest|top|largest users|spenders|teams",
		"save|saving .. "+resources,
		"used|consumed ... most|"+resources,
		"how much ... did|have|has ... use|used|consume|burn|burned|WHEN",
		"use|uses|using|consumption ... WHEN",
	)},
	{verb: "top", phrases: anyOf(
		"noisy neighbour|neighbor",
		"cant|not|no .. get|getting .. "+resources,
		"top|hogging|hog|hogs|biggest|largest|longest|heaviest|hungriest|hammering|clogging|filling",
		"eating|ate|using|uses|taking|took|grabbed|consuming|occupying|holding|holds|blocking|slowing|starving "+
			"... most|all|cluster|queue|QUEUE|"+resources,
		"most .. "+resources+"|writes|ops",
	)},
	{verb: "alerts", phrases: anyOf(
		"alerts|notifications|warnings|incidents",
		"any|last|latest alert",
		"what ... fired",
	)},
	{verb: "queues", phrases: anyOf(
		"queues",
		"busy|busiest|idle|idlest|congested|overloaded|crowded|saturated|capacity|headroom|quietest|quieter|quiet",
		"QUEUE|queue|cluster ... full|free|load|room|space|backed",
		"full|free|load|room|space ... QUEUE|queue|cluster",
		"best|better|good time|hour",
		"loaded",
		"there .. space|room",
		"why .. everything|all|things|many .. "+waiting,
		"why .. nothing .. starting|running|scheduled",
		"where should|can i|we submit|run|put",
	)},
	{verb: "jobs", phrases: anyOf(
		jobsPlural+"|failures",
		anyJob+" .. "+failing+"|"+stalling+"|"+working+"|"+waiting+"|"+succeeding+"|slow|killed|finished|completed|ran",
		anyJob+" .. still going|on",
		anyJob+" .. in progress|flight",
		anyJob+" .. not|didnt|isnt|hasnt|stopped .. finish|complete|work|run|moving|progress|progressing",
		"show|list .. running|failed|stuck|stalled|waiting|killed $",
		"list ... job|query|app",
		"show|all|any|every .. failed|running|stuck|stalled|killed job|query|app",
		"my stuff",
		"on fire",
		"^ all|everything good|ok|okay|fine|green",
		"anything ... know $",
		"hows everything|things",
		"what|whats|anything .. taking longer|long|forever|ages",
		"what|whats|anything|everything|something|which ... "+lateness,
		"^ .. "+lateness+" $",
		"deadline|deadlines|sla|slas",
		"what|whats ... USER",
		"what ... i|we .. running|run",
		"anything ... mine ... running|failed|failing|stuck",
		"is|was|did|has everything|all ok|okay|fine|good|done|finish|run|succeed|work",
		"anything ... worry|concerned",
		"anything|any .. wrong|weird|odd|unusual|amiss|problems|issues|trouble|going|happening",
	)},
	{verb: "queues", phrases: anyOf("QUEUE|queue|cluster")},
	{verb: "jobs", phrases: anyOf("USER", "^ running|failed|mine|status $")},
}

// byTopic is for a question about no job that fits no phrase. One word then tells what it is about.
var byTopic = []cue{
	{verb: "alerts", phrases: anyOf("alert|alarm|alarms|pages|pings|notification|incident|" + alerted)},
	{verb: "top", phrases: anyOf("who|whos|whose|which|what|whats ... " + resources)},
	{verb: "report", phrases: anyOf("boss|manager|management|leadership|standup|review|trends|recommendations|wins")},
}

var (
	asksHowTo = anyOf("how do|can|does|to|would|should", "^ help", "what does ... do", "syntax")
	greets    = anyOf("help", "^ hi|hey|hello|yo|howdy|hiya|morning", "^ good morning|afternoon|evening|WHEN")
	thanks    = anyOf("thanks|thank|thx|ty|cheers", "^ ok|okay|cool|great|nice|perfect $")

	opensQuestion  = anyOf("^ .. is|are|was|did|does|has|will|can|should|any|what|whats|how|when|still")
	declinesChange = anyOf("dont|not|no .. mute|silence|snooze|subscribe|unsubscribe|claim|kill|rerun|restart")
	forbidsMute    = anyOf("dont|not|never .. mute|silence|snooze")
	asksOutright   = anyOf(
		"why ... fail|fails|failed|failing|broke|broken|die|died|dying|crash|crashed|slow|stuck|stalled|late",
		"me|us|say|explain|but|and|just why $",
		"what|whats .. wrong|happened|broke",
		"diagnose|investigate",
		"show|see|need|want .. log|logs",
	)
	opensWithOperating = anyOf("^ stop|" + operatingAny)
	weighsOperating    = anyOf(
		"should|shall|do|must i|we ... "+operatingAny,
		"safe|ok|okay|worth|better .. "+operatingAny,
	)
	saysOnceDone = anyOf("when|once ... finishes|finished|completes|done|ends|succeeds|ready")
	saysForGood  = anyOf("anymore|forever|permanently|ever|never", "no|any more|longer", "for good", "dont want|need")

	// Under an alert, only these turn a question from its job to the site.
	looksBeyondThread = anyOf(
		jobsPlural+"|queues|alerts|rules|commands|RULE|QUEUE|USER|else|other|others|everything|hogging",
		"^ top|usage|report|help",
		"this|that|the queue|cluster",
		"what can you|i do|ask",
	)
	saysUpToNow = anyOf("been running")

	namesThisPlace = anyOf("this|that queue|cluster")
	saysThenToo    = anyOf("WHEN also|too", "also|same .. WHEN", "WHEN as well", "like|since WHEN")
	saysItWasFine  = anyOf("JOB|it|this was|ran|worked fine|ok|okay|well|fast|good WHEN", "JOB|it|this worked WHEN")

	saysMine    = anyOf("my|mine|our|ours|ive", "am|do|did|have i", "i ran|submitted|started|have|own", "we own")
	saysFailure = anyOf(failing, "fell|fall|falling over")
	saysLatest  = anyOf(
		"my|our .. job|run|query|app|application|one",
		"my .. last|latest|newest",
		"last|latest|newest|recent .. job|run|query|app|application|one|failure",
		"job|query|run|thing .. i .. ran|submitted|started|launched|kicked",
		"last|latest $",
		"^ last|latest",
	)
	saysPrevious = anyOf(
		"previous|prior",
		"run|one|than before",
		"than|with|to|from|vs|against|since .. last time|run|one",
		"last FIGURE .. runs",
	)
	saysWaste      = anyOf("waste|wastes|wasted|wasting|wasteful|overallocated|overprovisioned")
	saysDefinition = anyOf("mean|means|meaning|rule|rules|indicator|flag|flags|define|definition|threshold|counts|decide")
	asksWhatItIs   = anyOf("^ what is|are", "^ whats|explain", "tell me about")
)

// choice is a flag's value, and some ways to ask for it.
type choice struct {
	value string
	phrases
}

var (
	states = []choice{
		{"failed", saysFailure},
		// Only the failures can say whether all went well.
		{"failed", anyOf(
			"not|didnt .. work|"+succeeding,
			"^ did|has|was|were everything|all ... "+succeeding+"|ok|work",
		)},
		{"killed", anyOf("killed|cancelled|canceled|aborted")},
		{"stalled", anyOf(stalling, "not|isnt|no|stopped .. moving|progress|progressing")},
		{"slow", anyOf("slow")},
		{"late", anyOf(lateness, "deadline|deadlines|sla|slas", "on time|schedule|track")},
		{"waiting", anyOf(waiting)},
		{"running", anyOf(working, "still going", "in progress|flight", "current "+jobsPlural)},
		{"succeeded", anyOf(succeeding)},
		{"finished", anyOf("finished|completed|done|ended")},
	}
	rankings = []choice{
		{"containers", anyOf("containers|container")},
		{"ops", anyOf("ops|operations|namenode", "hammering .. hdfs")},
		{"writes", anyOf("writes|writing|write")},
	}
	groupings = []choice{
		{"user", anyOf("who|whos", "did|do|have|am i", "by|per|which|each|top user|owner|person", "users|spenders")},
		{"queue", anyOf("by|per|which|each queue|queues")},
		{"category", anyOf("by|per|which|each category|team")},
		{"name", anyOf("job|jobs", "by|per name")},
	}
)
