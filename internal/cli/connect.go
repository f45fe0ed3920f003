package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/server"
)

const defaultAPIURL = "http://" + server.DefaultListen

var errNoKey = errors.New("there is no API key: set BIDE_API_KEY or BIDE_API_KEY_FILE")

// connectionFlags are those of every command that talks to a server.
func connectionFlags() []cli.Flag {
	return []cli.Flag{textFlag("api-url", defaultAPIURL, "talk to the server at `URL`, with the key in BIDE_API_KEY or BIDE_API_KEY_FILE")}
}

// connection says where the server is, and which key to send it.
func connection(cmd *cli.Command) (baseURL, apiKey string, err error) {
	base, err := apiURL(cmd)
	if err != nil {
		return "", "", err
	}
	if apiKey, err = secretVariable("BIDE_API_KEY"); err != nil {
		return "", "", err
	}
	if apiKey == "" {
		apiKey, err = localKey(base)
	}
	return base.String(), apiKey, err
}

func apiURL(cmd *cli.Command) (*url.URL, error) {
	text := cmp.Or(strings.TrimSpace(cmd.String("api-url")), defaultAPIURL)
	base, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || (base.Scheme != "http" && base.Scheme != "https") || base.Hostname() == "" || base.User != nil || base.RawQuery != "" {
		return nil, invalidf("BIDE_API_URL or --api-url must look like https://bide.example.com or %s", defaultAPIURL)
	}
	return base, nil
}

// localKey finds the admin key of a server on this machine. It gives none for any other, which must never see it.
func localKey(base *url.URL) (string, error) {
	if address, _ := netip.ParseAddr(base.Hostname()); !address.IsLoopback() && base.Hostname() != "localhost" {
		return "", errNoKey
	}
	folders := []string{server.DefaultData}
	// A throwaway folder lasts as long as the `bide dev` on that port, so it is the better guess.
	if port, err := strconv.Atoi(base.Port()); err == nil {
		if dev, err := server.DevFolder(port); err == nil {
			folders = []string{dev, server.DefaultData}
		}
	}
	if data := os.Getenv("BIDE_DATA"); data != "" {
		folders = append([]string{data}, folders...)
	}
	for _, folder := range folders {
		if text, err := os.ReadFile(filepath.Join(folder, server.AdminKeyFile)); !errors.Is(err, os.ErrNotExist) {
			return strings.TrimSpace(string(text)), err
		}
	}
	return "", fmt.Errorf("%w.\nFor a server on this machine, start `bide dev`, or set BIDE_DATA to the server's folder", errNoKey)
}
