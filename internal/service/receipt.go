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
	keyReceipt      byte = 'k'
)

// receiptKey scopes an idempotency key to an operation and an owner: an environment, or the API key that asks for another.
func receiptKey(owner core.Key, operation byte, idempotencyKey string) core.Digest {
	var buffer [9 + 255]byte
	scoped := append(binary.BigEndian.AppendUint64(buffer[:0], uint64(owner)), operation)
	return digest(append(scoped, idempotencyKey...))
}

func digest(b []byte) core.Digest {
	sum := sha256.Sum256(b)
	return core.Digest(sum[:])
}
