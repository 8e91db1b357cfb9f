package spark

import (
	"bytes"
	"cmp"
	"context"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

const (
	trustFile = "truststore"
	// trustPassword is Java's own. The store holds nothing secret.
	trustPassword = "changeit"
)

// trustOptions makes a driver trust the certificates in a PEM file, besides all that its Java
// trusts. Iceberg's client takes no trust store but the JVM's.
func (r run) trustOptions(ctx context.Context, certificates string) (options string, err error) {
	java := "java" // found as spark-submit finds it
	if home := os.Getenv("JAVA_HOME"); home != "" {
		java = filepath.Join(home, "bin", "java")
	}
	if java, err = exec.LookPath(java); err != nil {
		return "", err
	}
	if java, err = filepath.EvalSymlinks(java); err != nil {
		return "", err
	}
	bin := filepath.Dir(java)
	usual, err := os.ReadFile(filepath.Join(bin, "..", "lib", "security", "cacerts"))
	text, readErr := os.ReadFile(certificates)
	if err := cmp.Or(err, readErr, r.write(trustFile, usual)); err != nil {
		return "", err
	}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		cmd := exec.CommandContext(ctx, filepath.Join(bin, "keytool"), "-importcert", "-noprompt",
			"-alias", fmt.Sprint("inari-", len(rest)), "-keystore", r.path(trustFile), "-storepass", trustPassword)
		cmd.Stdin = bytes.NewReader(block.Bytes)
		if output, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("keytool: %w: %s", err, bytes.TrimSpace(output))
		}
	}
	return "-Djavax.net.ssl.trustStore=" + strconv.Quote(r.path(trustFile)) + " -Djavax.net.ssl.trustStorePassword=" + trustPassword, nil
}
