// This program stands for a user's own module. It schedules a callback to itself, and prints the data once it is verified.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/receiver"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx := context.Background()
	time.AfterFunc(time.Minute, func() { log.Fatal("no callback came") })
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	bide := client.New(client.Config{BaseURL: os.Getenv("BIDE_API_URL"), APIKey: os.Getenv("BIDE_API_KEY")})
	made := must(bide.Endpoints.Create(ctx, model.EndpointInput{URL: server.URL}))
	verifier := must(receiver.NewVerifier(receiver.Config{Secrets: []string{made.SigningSecret}}))
	verified := make(chan receiver.Callback, 1)
	mux.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { verified <- must(verifier.Verify(r)) })
	must(bide.Schedules.Create(ctx, model.ScheduleInput{Trigger: model.Trigger{DelaySeconds: new(1)}, Endpoint: made.Endpoint.ID, Data: []byte(`{"order":17}`)}))
	fmt.Printf("verified %s\n", (<-verified).Data)
	server.Close()
}
