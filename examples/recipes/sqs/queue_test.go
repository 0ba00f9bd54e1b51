package sqs

import (
	"context"
	"crypto/md5"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/corrid/corrid/examples/recipes/internal/recipetest"
)

// A queue is the real SDK client, joined to a stand-in for SQS on loopback. The
// client reads no configuration and looks up no credentials.
type queue struct {
	client *sqs.Client
	url    string
}

func newQueue(t *testing.T) queue {
	server := httptest.NewServer(&standIn{seen: map[string]stored{}})
	t.Cleanup(server.Close)
	return queue{url: server.URL + "/0/orders", client: sqs.New(sqs.Options{
		Region: "local", BaseEndpoint: &server.URL, HTTPClient: server.Client(),
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "test", SecretAccessKey: "test"}, nil
		}),
	})}
}

func (q queue) send(ctx context.Context, body string, attributes Attributes) error {
	_, err := q.client.SendMessage(ctx, &sqs.SendMessageInput{QueueUrl: &q.url, MessageBody: &body, MessageAttributes: attributes})
	return err
}

func (q queue) receive(t *testing.T) types.Message {
	out, err := q.client.ReceiveMessage(t.Context(), &sqs.ReceiveMessageInput{QueueUrl: &q.url, MessageAttributeNames: []string{"All"}})
	recipetest.Check(t, err)
	return out.Messages[0]
}

// A standIn speaks enough of SQS's JSON protocol to send and receive, and keeps
// its limit on attributes. If the SDK tries a call again, it gets the same answer.
type standIn struct {
	mu      sync.Mutex
	waiting []stored
	seen    map[string]stored // by the SDK's ID for the call
}

type stored struct {
	Body, MD5OfBody   string
	MessageAttributes map[string]json.RawMessage
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var in struct {
		MessageBody           string
		MessageAttributes     map[string]json.RawMessage
		MessageAttributeNames []string
	}
	if err := json.NewDecoder(r.Body).Decode(&in); err != nil || len(in.MessageAttributes) > 10 {
		http.Error(w, `{"__type":"InvalidParameterValue"}`, http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	call := r.Header.Get("Amz-Sdk-Invocation-Id")
	msg, again := s.seen[call]
	switch {
	case r.Header.Get("X-Amz-Target") == "AmazonSQS.SendMessage":
		if !again {
			msg = stored{in.MessageBody, fmt.Sprintf("%x", md5.Sum([]byte(in.MessageBody))), in.MessageAttributes}
			s.seen[call], s.waiting = msg, append(s.waiting, msg)
		}
		fmt.Fprintf(w, `{"MessageId":"1","MD5OfMessageBody":%q}`, msg.MD5OfBody)
		return
	case again:
	case len(s.waiting) == 0:
		http.Error(w, `{"__type":"NoMessage"}`, http.StatusBadRequest)
		return
	default:
		msg, s.waiting = s.waiting[0], s.waiting[1:]
		s.seen[call] = msg
	}
	if !slices.Contains(in.MessageAttributeNames, "All") {
		msg.MessageAttributes = nil
	}
	_ = json.NewEncoder(w).Encode(map[string][]stored{"Messages": {msg}})
}
