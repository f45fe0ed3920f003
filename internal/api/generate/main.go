// Generate writes the OpenAPI file to the path in its argument.
package main

import (
	"log"
	"os"

	"github.com/bide-dev/bide/internal/api"
)

func main() {
	if err := os.WriteFile(os.Args[1], api.OpenAPI(), 0o644); err != nil {
		log.Fatal(err)
	}
}
