//go:build hadoop

package e2e

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/hjob-project/hjob/bot/e2e/cluster"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

// The KDC and Hadoop keep real time, so this test waits for real tickets to run out.
func TestKerberos(t *testing.T) {
	const lifetime = 6 * time.Second
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	kdc, err := hadoop.Secure(t.Context(), dir)
	if kdc != nil {
		t.Cleanup(func() { must(hadoop.Unsecure(context.Background(), kdc)) })
	}
	must(err)
	testKerberosSettings(t, kdc)
	keytab, err := kdc.Keytab(t.Context(), "hjob", lifetime)
	must(err)
	release := "/" + unique("release")
	job := submit(t, "hang", "misbehave.hang.until="+release, "mapreduce.job.reduces=0")

	rig.Want(t, newSite(t, "", "").Pipe("", "diagnose", job.ID).Err, "wants Kerberos", "kerberos.keytab")
	stranger := newSite(t, "", keytabSettings("nobody", keytab, kdc.Config))
	rig.Want(t, stranger.Pipe("", "doctor").Out, "could not get one", "klist")

	s := newSite(t, rig.HTTPMode, keytabSettings("hjob", keytab, kdc.RHELConfig))
	awaitMaps(t, s, job)
	rig.Want(t, s.Run("doctor"), "0 failed", "1 listed, and their counters can be read")
	s.Serve()
	// The key changes under the running hjob, and its tickets and cookies run out.
	_, err = kdc.Keytab(t.Context(), "hjob", lifetime)
	must(err)
	for until := time.Now().Add(2 * lifetime); time.Now().Before(until); time.Sleep(time.Second) {
		rig.Want(t, s.Say(rig.Ana, rig.General, "diagnose "+job.ID).Visible(), "hang is running", "Done: 0 of 1 map", "!could not be read")
	}
	must(hadoop.HDFS(t.Context(), "-touchz", release))
	job.Wait()
	rig.Want(t, s.Say(rig.Ana, rig.General, "diagnose "+job.ID+" --details").Visible(), "hdfs-ops: ok")
	s.Stop()

	cache := filepath.Join(dir, "tickets")
	s = newSite(t, rig.HTTPMode, fmt.Sprintf("kerberos = {ticket_cache = %q, config = %q}", cache, kdc.RHELConfig))
	works := func() bool {
		return strings.Contains(s.Say(rig.Ana, rig.General, "queues").Visible(), "root.small") && !strings.Contains(s.Pipe("", "top").Err, "Kerberos")
	}
	s.Serve()
	for range 2 {
		rig.Eventually(t, patience, "the ticket to run out", func() bool { return !works() })
		must(kdc.Login(t.Context(), "hjob", keytab, cache))
		if !works() {
			t.Fatalf("a fresh kinit was not taken up: %s", s.Pipe("", "top").Err)
		}
	}
}

func keytabSettings(principal, keytab, config string) string {
	return fmt.Sprintf("kerberos = {principal = %q, keytab = %q, config = %q}", principal, keytab, config)
}

// testKerberosSettings logs in by each of the ways in which a site may be set up.
func testKerberosSettings(t *testing.T, kdc *cluster.KDC) {
	keys, err := kdc.Keytab(t.Context(), "site", time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	logsIn := func(t *testing.T, s *rig.Site) { rig.Want(t, s.Run("queues"), "root.small") }

	t.Run("one plain file", func(t *testing.T) {
		logsIn(t, newSite(t, "", keytabSettings("site", keys, kdc.Config)))
	})
	t.Run("a list in KRB5_CONFIG", func(t *testing.T) {
		t.Setenv("KRB5_CONFIG", filepath.Join(t.TempDir(), "absent")+":"+kdc.RHELConfig)
		logsIn(t, newSite(t, "", keytabSettings("site", keys, "")))
	})
	t.Run("a keytab with one of the principal's keys", func(t *testing.T) {
		oneKey := withOnlyKey(t, keys, etypeID.AES128_CTS_HMAC_SHA1_96)
		logsIn(t, newSite(t, "", keytabSettings("site", oneKey, kdc.RHELConfig)))
	})
	t.Run("an alias of the host", func(t *testing.T) {
		resolveAllToLocalhost(t)
		alias := strings.Replace(hadoop.ResourceManager(), "localhost", "rm.hjob.test", 1)
		addresses := rig.Cluster(alias, hadoop.HistoryServer())
		logsIn(t, rig.NewSite(t, "", addresses+keytabSettings("site", keys, kdc.RHELConfig)))

		// The plain file forbids asking DNS.
		refused := rig.NewSite(t, "", addresses+keytabSettings("site", keys, kdc.Config)).Pipe("", "doctor")
		rig.Want(t, refused.Out, "HTTP/rm.hjob.test")
	})
}

func withOnlyKey(t *testing.T, path string, enctype int32) string {
	t.Helper()
	keys, err := keytab.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	for i := len(keys.Entries) - 1; i >= 0; i-- {
		if keys.Entries[i].Key.KeyType != enctype {
			keys.Entries = slices.Delete(keys.Entries, i, i+1)
		}
	}
	data, err := keys.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	smaller := filepath.Join(t.TempDir(), "keytab")
	if err := os.WriteFile(smaller, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return smaller
}

// resolveAllToLocalhost makes every name a CNAME of localhost, for this process and this test.
func resolveAllToLocalhost(t *testing.T) {
	system := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = system })
	net.DefaultResolver = &net.Resolver{
		PreferGo: true,
		Dial: func(context.Context, string, string) (net.Conn, error) {
			client, server := net.Pipe()
			go answerDNS(server)
			return client, nil
		},
	}
}

// answerDNS answers one question, as over TCP: each message follows its length.
func answerDNS(conn net.Conn) {
	defer conn.Close() //nolint:errcheck // it is a pipe
	var length uint16
	_ = binary.Read(conn, binary.BigEndian, &length)
	query, _ := io.ReadAll(io.LimitReader(conn, int64(length)))
	var message dnsmessage.Message
	if message.Unpack(query) != nil {
		return
	}
	question := message.Questions[0]
	localhost := dnsmessage.MustNewName("localhost.")
	message.Response = true
	message.Authoritative = true
	message.Answers = []dnsmessage.Resource{{
		Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET},
		Body:   &dnsmessage.CNAMEResource{CNAME: localhost},
	}}
	if question.Type == dnsmessage.TypeA {
		message.Answers = append(message.Answers, dnsmessage.Resource{
			Header: dnsmessage.ResourceHeader{Name: localhost, Class: dnsmessage.ClassINET},
			Body:   &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}},
		})
	}
	answer, _ := message.Pack()
	_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...))
}
