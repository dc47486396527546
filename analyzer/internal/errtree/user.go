package errtree

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

var (
	// javaStandard is the language's own library. One of the misuses, thrown in there, is blamed on the caller.
	javaStandard = []string{"java.", "javax.", "jdk.", "sun.", "com.sun.", "scala.", "kotlin.", "groovy.", "clojure."}

	// javaLibraries are packages that a job's author seldom wrote.
	javaLibraries = []string{
		"org.apache.", "org.spark", "org.eclipse.", "org.mortbay.", "org.codehaus.", "org.json", "org.xerial.",
		"org.postgresql.", "org.mariadb.", "org.sqlite.", "org.h2.", "org.datanucleus.", "org.elasticsearch.",
		"org.opensearch.", "org.mongodb.", "org.bson.", "org.neo4j.", "org.joda.", "org.slf4j.", "org.springframework.",
		"org.hibernate.", "org.jets3t.", "org.glassfish.", "org.jboss.", "org.antlr.", "org.yaml.", "org.python.",
		"org.jruby.", "org.openx.", "org.rocksdb.", "org.iq80.", "org.fusesource.", "org.tensorflow.", "org.nd4j.",
		"org.deeplearning4j.", "org.locationtech.", "org.geotools.", "org.graphframes.", "org.junit.", "org.scalatest.",
		"org.quartz.", "org.xml.", "org.objectweb.", "org.jsoup.", "org.bouncycastle.", "org.roaringbitmap.",
		"com.google.", "com.amazon", "com.microsoft.", "com.azure.", "com.aliyun.", "com.alibaba.", "com.databricks.",
		"com.cloudera.", "com.hortonworks.", "com.mapr.", "com.hadoop.", "com.esotericsoftware.", "com.fasterxml.",
		"com.twitter.", "com.typesafe.", "com.mysql.", "com.ibm.", "com.oracle.", "com.teradata.", "com.sap.",
		"com.vertica.", "com.clickhouse.", "com.datastax.", "com.mongodb.", "com.couchbase.", "com.univocity.",
		"com.opencsv.", "com.crealytics.", "com.zaxxer.", "com.jolbox.", "com.jcraft.", "com.ctc.", "com.codahale.",
		"com.thoughtworks.", "com.nvidia.", "com.johnsnowlabs.", "com.facebook.", "com.simba.", "com.github.luben.",
		"com.github.fommil.", "com.qubole.", "com.huawei.", "com.qcloud.", "com.snowflake.", "com.intel.",
		"io.netty.", "io.delta.", "io.grpc.", "io.confluent.", "io.airlift.", "io.trino.", "io.prestosql.", "io.fabric8.",
		"io.circe.", "io.cdap.", "io.openlineage.", "net.razorvine.", "net.snowflake.", "net.jpountz.", "net.sf.",
		"net.sourceforge.", "software.amazon.", "ml.dmlc.", "ai.rapids.", "ai.h2o.", "redis.clients.", "ru.yandex.",
		"py4j.", "akka.", "oracle.", "parquet.", "kafka.", "breeze.", "shaded", "shade.", "okhttp3.", "okio.", "play.",
		"cascading.", "azkaban.", "alluxio.", "sparklyr.", "jline.", "water.", "sbt.", "jodd.", "au.com.bytecode.",
		"org.pentaho.", "org.talend.", "org.kitesdk.", "org.mlflow.", "org.jpmml.", "org.datasyslab.", "org.alluxio.",
		"org.bdgenomics.", "org.broadinstitute.", "org.seqdoop.", "org.janusgraph.", "org.projectnessie.",
		"org.redisson.", "org.influxdb.", "org.duckdb.", "org.bytedeco.", "org.mockito.", "org.gradle.", "org.dom4j.",
		"org.msgpack.", "org.lz4.", "org.tukaani.", "org.wildfly.", "org.ehcache.", "com.linkedin.", "com.uber.",
		"com.netflix.", "com.yahoo.", "com.spotify.", "com.salesforce.", "com.informatica.", "com.dremio.",
		"com.exasol.", "com.singlestore.", "com.memsql.", "com.aerospike.", "com.hazelcast.", "com.rabbitmq.",
		"com.redislabs.", "com.pingcap.", "com.starrocks.", "com.lucidworks.", "com.stratio.", "com.springml.",
		"com.mchange.", "com.squareup.", "com.tencent.", "com.baidu.", "com.emc.", "com.ceph.", "io.hops.", "io.minio.",
		"io.lettuce.", "io.debezium.", "io.pravega.", "io.juicefs.", "io.lakefs.", "io.kubernetes.", "io.vertx.",
		"io.projectglow.", "io.github.spark_redshift", "za.co.absa.", "is.hail.", "htsjdk.", "geotrellis.", "reactor.",
		"edu.stanford.nlp.", "opennlp.", "weka.", "cats.", "zio.", "shapeless.", "spray.", "pureconfig.", "feign.",
	}
	// generatedCode is written by Sqoop or the JVM, or is a library's under another name.
	generatedCode = []string{
		"__loadFromFields", "$Proxy", "GeneratedMethodAccessor", ".shaded.", ".shade.", ".repackaged.", ".relocated.",
		".org.apache.", ".com.google.",
	}

	pythonStandard = regexp.MustCompile(
		`(?i)[/\\]lib(?:64)?[/\\](?:python[\d.]*[/\\]|[a-z_]+[/\\][a-z_]+\.py$)|^<frozen `)
	// Data libraries report a wrong column or type from deep inside themselves.
	pythonDataLibraries = regexp.MustCompile(`(?:^|[/\\])(?:pandas|numpy)[/\\]`)
	pythonLibraries     = regexp.MustCompile(
		`-packages[/\\]|(?:^|[/\\])(?:pyspark|py4j|mrjob|airflow)[/\\.-]|\.egg[/\\]|^/databricks/|^<string>|^<decorator`)

	// misuses are what a library throws when it is called with the wrong thing.
	misuses = []string{
		"NullPointerException", "NumberFormatException", "IllegalArgumentException", "ArithmeticException",
		"IndexOutOfBoundsException", "ArrayIndexOutOfBoundsException", "StringIndexOutOfBoundsException",
		"NoSuchElementException", "ClassCastException", "UnsupportedOperationException", "ParseException",
		"DateTimeParseException", "ConcurrentModificationException", "PatternSyntaxException", "MatchError",
		"AssertionError", "NotImplementedError", "KeyError", "IndexError", "ValueError", "TypeError", "AttributeError",
		"ZeroDivisionError", "JSONDecodeError", "UnicodeDecodeError", "UnicodeEncodeError",
	}

	// surroundings fail in whichever frame happens to be running: the fault is in memory, the class path or the machine.
	surroundings = []string{
		"OutOfMemoryError", "NoClassDefFoundError", "ClassNotFoundException", "NoSuchMethodError", "NoSuchFieldError",
		"AbstractMethodError", "IncompatibleClassChangeError", "IllegalAccessError", "LinkageError", "VerifyError",
		"UnsatisfiedLinkError", "UnsupportedClassVersionError", "BootstrapMethodError", "ExceptionInInitializerError",
		"InterruptedException", "MemoryError", "ImportError", "ModuleNotFoundError", "KeyboardInterrupt", "OSError",
		"IOError", "BrokenPipeError", "PermissionError", "FileNotFoundError", "ConnectionRefusedError", "Py4JJavaError",
	}
)

// UserFrame returns the place in the job's own code that threw the error. It reports false unless the frames
// show that: the user's code is on nearly every stack, so being on it is no evidence.
func (e *Error) UserFrame() (Frame, bool) {
	if e == nil {
		return Frame{}, false
	}
	class := simpleName(e.Type)
	if e.Type == "" || slices.Contains(surroundings, class) {
		return Frame{}, false
	}
	for _, frame := range e.Frames {
		switch frame.author() {
		case user:
			if e.isReport(frame) || e.isInBundle(frame) {
				return Frame{}, false
			}
			return frame, true
		case language:
			if !slices.Contains(misuses, class) {
				return Frame{}, false
			}
		case library:
			return Frame{}, false
		}
	}
	return Frame{}, false
}

var (
	plainTypes = []string{"Exception", "RuntimeError", "RuntimeException", "IOException"}
	// othersError is in a message that passes on how another program or a service failed.
	othersError = regexp.MustCompile(
		`\w(?:Exception|Error)\b|\b(?:Error|ERROR|FAILED):|(?i:\b(?:exit|return|status) ?(?:code|status)\b)|\bORA-\d`)
)

// isReport reports whether the code in a frame threw the error on purpose, to tell of something else that is wrong.
// Libraries do that with types of their own, and scripts with the words of a program that they ran.
func (e *Error) isReport(thrower Frame) bool {
	class := simpleName(e.Type)
	if slices.Contains(plainTypes, class) {
		return othersError.MatchString(scan.FirstBytes(e.Message, longLookahead))
	}
	if e.Message == "" || slices.Contains(misuses, class) || !strings.Contains(e.Type, ".") {
		return false
	}
	if thrower.isPython() {
		return !strings.HasPrefix(e.Type, "__main__.")
	}
	return vendorOf(e.Type) == vendorOf(thrower.Function)
}

// vendorOf returns the first two parts of a Java name, such as com.acme.
func vendorOf(name string) string {
	domain, rest, _ := strings.Cut(name, ".")
	owner, _, _ := strings.Cut(rest, ".")
	return domain + "." + owner
}

// isInBundle reports whether a Python frame is in an archive that the program did not start from.
// Libraries are shipped to executors in the same way as the user's modules, so it may be either.
func (e *Error) isInBundle(frame Frame) bool {
	for _, ending := range []string{".zip/", ".whl/", ".pex/", ".jar/"} {
		if archive, _, found := strings.Cut(frame.File, ending); found {
			entry := e.Frames[len(e.Frames)-1]
			startedInArchive := strings.HasPrefix(entry.File, archive+ending) && entry.Function == "<module>"
			return len(e.Frames) == 1 || !startedInArchive
		}
	}
	return false
}

// author is who wrote a frame's code.
type author int

const (
	user author = iota
	language
	library
)

func (f Frame) author() author {
	if f.isPython() {
		switch {
		case pythonDataLibraries.MatchString(f.File) && !strings.Contains(f.File, "pyspark"):
			return language
		case pythonLibraries.MatchString(f.File):
			return library
		case pythonStandard.MatchString(f.File):
			return language
		}
		return user
	}
	switch {
	case scan.HasAnyPrefix(f.Function, javaStandard) && !strings.Contains(f.Function, "reflect."):
		return language
	case scan.HasAnyPrefix(f.Function, javaStandard), scan.HasAnyPrefix(f.Function, javaLibraries):
		return library
	case scan.ContainsAny(f.Function, generatedCode):
		return library
	}
	return user
}
