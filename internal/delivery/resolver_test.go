package delivery

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
)

// loopbackResolver answers in memory: a name under .test is 127.0.0.1, and no other exists.
func loopbackResolver() *net.Resolver {
	return &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go answerDNS(server)
		return client, nil
	}}
}

func answerDNS(c net.Conn) {
	defer c.Close()
	var length uint16
	if binary.Read(c, binary.BigEndian, &length) != nil {
		return
	}
	query := make([]byte, length)
	var message dnsmessage.Message
	if _, err := io.ReadFull(c, query); err != nil || message.Unpack(query) != nil {
		return
	}
	message.Response, message.Authoritative = true, true
	switch question := message.Questions[0]; {
	case !strings.HasSuffix(question.Name.String(), ".test."):
		message.RCode = dnsmessage.RCodeNameError
	case question.Type == dnsmessage.TypeA:
		message.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class},
			Body:   &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}},
		}}
	}
	if reply, err := message.Pack(); err == nil {
		_, _ = c.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
	}
}
