package service

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/bide-dev/bide/internal/core"
)

// The operations that have receipts. These bytes go into stored hashes.
const (
	scheduleReceipt byte = 's'
	endpointReceipt byte = 'e'
)

// receiptKey scopes an idempotency key to an environment and an operation.
func receiptKey(env core.Key, operation byte, idempotencyKey string) core.Digest {
	var buffer [9 + 255]byte
	scoped := append(binary.BigEndian.AppendUint64(buffer[:0], uint64(env)), operation)
	return digest(append(scoped, idempotencyKey...))
}

func digest(b []byte) core.Digest {
	sum := sha256.Sum256(b)
	return core.Digest(sum[:])
}
