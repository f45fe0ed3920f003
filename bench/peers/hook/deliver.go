package hook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

var client = &http.Client{Transport: &http.Transport{
	MaxIdleConnsPerHost:   10000,
	DisableCompression:    true,
	ResponseHeaderTimeout: 30 * time.Second,
}}

// Deliver posts a job's signed callback.
func Deliver(ctx context.Context, job Job) error {
	found, ok := endpoints.Load(job.Endpoint)
	if !ok {
		return fmt.Errorf("unknown endpoint %q", job.Endpoint)
	}
	to := found.(endpoint)
	body := fmt.Appendf(nil, `{"id":%q,"data":%s}`, job.ID, job.Data)
	t := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, []byte(to.secret))
	mac.Write([]byte(t + "."))
	mac.Write(body)

	req, err := http.NewRequestWithContext(ctx, http.MethodPost, to.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Waiver-Signature", "t="+t+",v1="+hex.EncodeToString(mac.Sum(nil)))
	res, err := client.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	_, _ = io.Copy(io.Discard, res.Body)
	if res.StatusCode/100 != 2 {
		return fmt.Errorf("endpoint answered %s", res.Status)
	}
	return nil
}
