// Package bot wires hjob together. This is the tour.
//
// Data flows one way. A reader (analyzer/yarn for a cluster, analyzer/files for
// what people have saved) makes an analyzer.Job. The rules (analyzer/rules) make a
// Diagnosis of it. A verb (commands) makes data for programs and a neutral reply,
// which internal/blockkit writes for Slack and internal/term for a terminal.
//
// Serve runs four things beside each other. internal/slackapp takes what people
// do in Slack, and internal/control what they type in a terminal; both hand it to
// the same verbs. internal/watch samples and records jobs, and has analyzer/alert
// decide who is told what. Each decision is written with its messages in one
// transaction of the store, and internal/deliver posts those.
//
// A generation is all that is made from one reading of the configuration. At SIGHUP,
// reload.go makes the next one and hands the work over to it. The store, the Slack
// app and the listeners outlast generations.
//
// Imports run from bot to commands to store to analyzer. The analyzer's packages,
// apart from its two readers, do no I/O and read no clock.
package bot
