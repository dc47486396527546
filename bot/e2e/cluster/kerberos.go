package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const realm = "HJOB.TEST"

// KDC is MIT Kerberos on loopback. It needs krb5kdc, kdb5_util, kadmin.local and kinit.
type KDC struct {
	Config string // its krb5.conf
	// RHELConfig is a client's krb5.conf with the settings and the layout that RHEL 9 has.
	RHELConfig string
	dir        string
	server     *exec.Cmd
}

// Secure starts a KDC in dir, and restarts the ResourceManager and the history server
// with SPNEGO on their web servers. Their cookies last two seconds. Unsecure undoes it.
func (c *Cluster) Secure(ctx context.Context, dir string) (*KDC, error) {
	port, err := c.port("kdc")
	if err != nil {
		return nil, err
	}
	k := &KDC{Config: filepath.Join(dir, "krb5.conf"), dir: dir}
	config := fmt.Sprintf(`[libdefaults]
 default_realm = %[1]s
 udp_preference_limit = 1
 dns_lookup_kdc = false
 dns_canonicalize_hostname = false
[kdcdefaults]
 kdc_listen = 127.0.0.1:%[2]d
 kdc_tcp_listen = 127.0.0.1:%[2]d
[realms]
 %[1]s = {
  kdc = 127.0.0.1:%[2]d
  database_name = %[3]s/principal
  key_stash_file = %[3]s/stash
  max_renewable_life = 7d
  supported_enctypes = aes256-sha2:normal aes128-sha2:normal aes256-cts:normal aes128-cts:normal
 }
`, realm, port, dir)
	if err := os.WriteFile(k.Config, []byte(config), 0o600); err != nil {
		return nil, err
	}
	if err := k.writeRHELConfig(port); err != nil {
		return nil, err
	}
	if err := run(k.tool(ctx, "kdb5_util", "create", "-s", "-P", "only-for-tests")); err != nil {
		return nil, fmt.Errorf("%w (on Debian, install krb5-kdc, krb5-admin-server and krb5-user)", err)
	}
	keytab, err := k.Keytab(ctx, "HTTP/localhost", time.Hour)
	if err != nil {
		return nil, err
	}
	k.server = k.tool(context.WithoutCancel(ctx), "krb5kdc", "-n")
	if err := k.server.Start(); err != nil {
		return nil, err
	}
	return k, c.restartWeb(ctx, []string{"-Djava.security.krb5.conf=" + k.Config},
		"-Dhadoop.http.filter.initializers=org.apache.hadoop.security.AuthenticationFilterInitializer",
		"-Dhadoop.http.authentication.type=kerberos",
		"-Dhadoop.http.authentication.token.validity=2",
		"-Dhadoop.http.authentication.kerberos.principal=HTTP/localhost@"+realm,
		"-Dhadoop.http.authentication.kerberos.keytab="+keytab,
		"-Dhadoop.http.authentication.kerberos.name.rules=DEFAULT",
		"-Dyarn.resourcemanager.webapp.delegation-token-auth-filter.enabled=false",
	)
}

// writeRHELConfig leaves the realm to an included file, as a site's configuration management does.
func (k *KDC) writeRHELConfig(port int) error {
	k.RHELConfig = filepath.Join(k.dir, "rhel.conf")
	included := k.RHELConfig + ".d"
	if err := os.Mkdir(included, 0o700); err != nil {
		return err
	}
	files := map[string]string{
		k.RHELConfig: "includedir " + included + `/
[libdefaults]
    dns_lookup_realm = false
    ticket_lifetime = 24h
    renew_lifetime = 7d
    forwardable = true
    rdns = false
    spake_preauth_groups = edwards25519
    dns_canonicalize_hostname = fallback
    qualify_shortname = ""
    default_ccache_name = KEYRING:persistent:%{uid}
[realms]
[domain_realm]
`,
		filepath.Join(included, "crypto-policies"): "[libdefaults]\npermitted_enctypes = " +
			"aes256-cts-hmac-sha384-192 aes128-cts-hmac-sha256-128 aes256-cts-hmac-sha1-96 aes128-cts-hmac-sha1-96\n",
		filepath.Join(included, "kcm_default_ccache"): "[libdefaults]\ndefault_ccache_name = KCM:\n",
		filepath.Join(included, "site.conf"): fmt.Sprintf(
			"[libdefaults]\ndefault_realm = %[1]s\n[realms]\n%[1]s = {\nkdc = 127.0.0.1:%[2]d\n}\n", realm, port),
	}
	for path, text := range files {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Unsecure ends the KDC, and restarts the two servers as they were.
func (c *Cluster) Unsecure(ctx context.Context, k *KDC) error {
	_ = k.server.Process.Kill()
	_ = k.server.Wait()
	return c.restartWeb(ctx, nil)
}

func (c *Cluster) restartWeb(ctx context.Context, jvm []string, settings ...string) error {
	for _, name := range []string{"resourcemanager", "historyserver"} {
		c.end(name)
		if err := c.launch(name, slices.Concat(jvm, []string{daemonClasses[name]}, settings)...); err != nil {
			return err
		}
	}
	if settings != nil {
		// A secured server that is up refuses a request without a ticket.
		return cmp.Or(
			c.await(ctx, c.ResourceManager()+"/ws/v1/cluster/info", "401"),
			c.await(ctx, c.HistoryServer()+"/ws/v1/history/info", "401"),
		)
	}
	return c.awaitYARN(ctx)
}

func (k *KDC) tool(ctx context.Context, name string, args ...string) *exec.Cmd {
	if _, err := exec.LookPath(name); errors.Is(err, exec.ErrNotFound) {
		name = "/usr/sbin/" + name
	}
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = append(os.Environ(), "KRB5_CONFIG="+k.Config, "KRB5_KDC_PROFILE="+k.Config)
	return cmd
}

// Keytab gives a principal a new key and tickets of a lifetime, and returns a file that holds only that key.
func (k *KDC) Keytab(ctx context.Context, principal string, lifetime time.Duration) (string, error) {
	path := filepath.Join(k.dir, strings.ReplaceAll(principal, "/", "_")+".keytab")
	_ = os.Remove(path)
	admin := k.tool(ctx, "kadmin.local")
	addPrincipal := fmt.Sprintf("addprinc -randkey -maxlife %ds +requires_preauth %s\n", lifetime/time.Second, principal)
	saveKey := fmt.Sprintf("ktadd -k %s %s\n", path, principal)
	admin.Stdin = strings.NewReader(addPrincipal + saveKey)
	if err := run(admin); err != nil {
		return "", err
	}
	_, err := os.Stat(path)
	return path, err
}

// Login runs kinit from a keytab into a ticket cache.
func (k *KDC) Login(ctx context.Context, principal, keytab, cache string) error {
	kinit := k.tool(ctx, "kinit", "-k", "-t", keytab, "-c", "FILE:"+cache, principal)
	kinit.Env = append(kinit.Env, "KRB5_CONFIG="+k.RHELConfig)
	return run(kinit)
}
