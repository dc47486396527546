// Package fakeslack is a strict stand-in for Slack, for tests only.
//
// Its rules come from Slack's documentation and from public reports of Slack's
// behaviour, not from a live workspace. A test that passes here shows that the
// app keeps to those rules, not that Slack was seen to accept it. The package
// decodes the wire format itself, so it does not share a client library's
// mistakes.
//
// A test sets up a workspace ([Server.AddUser], [Server.AddChannel]), points
// the app at [Server.APIURL], acts as a person ([Server.Command],
// [Server.Click]) and reads what people would see ([Exchange.Next],
// [Server.WaitMessage], [Message.Visible]). [Server.Fail] stages an outage, and
// [Server.Refusals] lists everything that was turned down, with the reason.
//
// # What it checks
//
//   - Tokens, their types, and the scope that each method or delivery needs.
//   - Destinations: membership, private and archived channels, deactivated
//     users, bots, threads, read-only channels and tabs that are off.
//   - Rate limits: each method's tier, and one post a second in a channel.
//   - Block Kit, by whichever path it comes: structure, counts, lengths, unique
//     ids, uploaded images and the undocumented limit on a message's size.
//   - Response URLs: five posts in 30 minutes, and who may see each. A private
//     one lands in the channel, whatever its thread_ts.
//   - Enterprise Grid and Slack Connect: what each delivery says of where a
//     person is from ([Server.JoinGrid], [Server.AddVisitor]).
//   - Acknowledgements: within three seconds, over Socket Mode or signed HTTP.
//
// # Where it is stricter than Slack
//
// It refuses what it cannot check: attachments, markdown_text, interactive
// elements other than buttons and overflow menus, and blocks other than section,
// header, context, actions, divider, image and rich_text. Where Slack is forgiving
// or its behaviour is unknown, it takes the reading that is harder on the app:
//
//   - A channel is named by its id alone.
//   - A thread_ts must be that of a message in the channel.
//   - A refused post uses up one of a response URL's five.
//   - replace_original and delete_original work only in answer to a click.
//   - No two options of a menu have the same value.
//   - A mention inside backticks counts as live.
//
// # What it leaves out
//
// Every person is a member of every channel. The app's own posts do not come
// back to it as events, and an event is sent again only by [Server.Redeliver].
// It has no modals, unfurls, message metadata or conversation history, and
// refuses their methods.
package fakeslack
