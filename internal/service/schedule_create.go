package service

import (
	"bytes"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/model"
)

func (s *Service) createSchedule(r *request, in *model.ScheduleInput) (*model.ScheduleResult, error) {
	c := s.newCreation(r, in)
	if r.IdempotencyKey != nil {
		c.expectReceipt(*r.IdempotencyKey, trimBody(r.Body))
	}
	return s.commitOne(r, c)
}

func (s *Service) putSchedule(r *request, in *model.ScheduleInput) (*model.ScheduleResult, error) {
	var check core.Checker
	if check.Name("path.name", r.Param); check.Err != nil {
		return nil, check.Err
	}
	if in.Name != "" && in.Name != r.Param {
		return nil, core.Invalid("body.name", "must be the name in the path, or be left out")
	}
	in.Name = check.Required("path.name", r.Param)
	c := s.newCreation(r, in)
	check.Note(c.refusal)
	c.refusal, c.put, c.ifMatch = check.Err, true, r.ifMatch
	return s.commitOne(r, c)
}

func (s *Service) commitOne(r *request, c *creation) (*model.ScheduleResult, error) {
	if c.refusal != nil && !c.keyed {
		return nil, c.refusal
	}
	if err := s.creates.Do([]*creation{c}); err != nil {
		return nil, err
	}
	if c.err != nil {
		return nil, c.err
	}
	r.reply.Status, r.reply.Version, r.reply.Replayed = c.status(), c.schedule.Version, c.replayed
	return c.view(), nil
}

// rawBatch leaves its items unread, so that each is refused alone.
type rawBatch struct {
	Items  []jsontext.Value `json:"items"`
	Upsert bool             `json:"upsert"`
}

// decodeBatch cuts the items out before it decodes the rest: a name given twice
// in one is that item's fault, and millions of them cost no more than a thousand.
func decodeBatch(r *request, in *rawBatch) error {
	body := trimBody(r.Body)
	var items []jsontext.Value
	if decoder, _ := seekMember(body, "items"); decoder != nil && decoder.PeekKind() == '[' {
		_, err := decoder.ReadToken()
		start := decoder.InputOffset()
		for err == nil && decoder.PeekKind() != ']' && len(items) <= core.MaxBatchItems {
			var item jsontext.Value
			item, err = decoder.ReadValue()
			items = append(items, body[decoder.InputOffset()-int64(len(item)):decoder.InputOffset()])
		}
		if err != nil {
			return explain(err, nil)
		}
		if len(items) > core.MaxBatchItems {
			return errBatchSize()
		}
		body = append(body[:start:start], body[decoder.InputOffset():]...)
	}
	if err := decodeBody(body, in); err != nil {
		return err
	}
	if in.Items = items; len(items) == 0 {
		return errBatchSize()
	}
	return nil
}

func errBatchSize() error {
	return core.Invalid("body.items", "must hold from 1 to %d items", core.MaxBatchItems)
}

func (s *Service) batchSchedules(r *request, in *rawBatch) (*model.BatchResults, error) {
	creations := make([]*creation, len(in.Items))
	for i, raw := range in.Items {
		creations[i] = s.batchItem(r, raw, in.Upsert)
	}
	if err := s.creates.Do(creations); err != nil {
		return nil, err
	}
	out := &model.BatchResults{Results: make([]model.BatchResult, len(creations))}
	for i, c := range creations {
		if c.err != nil {
			problem := s.Refusal(c.err, r.RequestID)
			out.Results[i] = model.BatchResult{Status: problem.Status, Error: problem}
			continue
		}
		view := c.view()
		out.Results[i] = model.BatchResult{Status: c.status(), Schedule: &view.Schedule, Occurrence: &view.Occurrence, Replayed: c.replayed}
	}
	return out, nil
}

func (s *Service) batchItem(r *request, raw []byte, upsert bool) *creation {
	var item struct {
		model.ScheduleInput
		IdempotencyKey *string `json:"idempotencyKey"`
	}
	if len(raw) > core.MaxRequestBytes {
		return &creation{refusal: core.RefuseField(model.PayloadTooLarge, "body", "of an item may be at most 1 MiB, and its data 256 KiB")}
	}
	if err := decodeBody(raw, &item); err != nil {
		return &creation{refusal: err}
	}
	c := s.newCreation(r, &item.ScheduleInput)
	c.put = upsert && item.Name != ""
	if item.IdempotencyKey != nil {
		if err := core.CheckIdempotencyKey("body.idempotencyKey", *item.IdempotencyKey); err != nil {
			return &creation{refusal: err}
		}
		c.expectReceipt(*item.IdempotencyKey, withoutMember(raw, "idempotencyKey"))
	}
	return c
}

// seekMember returns a decoder that stands after a member's name, or nil, and where the member before it ends.
func seekMember(object []byte, name string) (decoder *jsontext.Decoder, start int64) {
	decoder = jsontext.NewDecoder(bytes.NewBuffer(object), core.Verbatim)
	open, err := decoder.ReadToken()
	for isObject := open.Kind() == '{'; err == nil && isObject && decoder.PeekKind() == '"'; err = decoder.SkipValue() {
		start = decoder.InputOffset()
		if key, _ := decoder.ReadToken(); key.String() == name {
			return decoder, start
		}
	}
	return nil, 0
}

// withoutMember cuts a member out of a valid JSON object.
func withoutMember(object []byte, name string) []byte {
	decoder, start := seekMember(object, name)
	if decoder == nil || decoder.SkipValue() != nil {
		return object
	}
	rest := bytes.TrimSpace(object[decoder.InputOffset():])
	if object[start-1] == '{' {
		rest = bytes.TrimPrefix(rest, []byte(","))
	}
	return append(object[:start:start], rest...)
}

func (c *creation) status() int {
	if c.existed {
		return http.StatusOK
	}
	return http.StatusCreated
}
