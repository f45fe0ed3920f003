package service

import (
	"errors"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/delivery"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/signature"
)

// destinations finds the endpoints that schedules name, by id or by URL, within one transaction.
type destinations struct {
	service *Service
	tx      *store.Tx
	byURL   map[store.Name]*core.Endpoint
}

// resolve fills in a definition's endpoint and calls use. An endpoint that a new
// URL calls for is written only if use succeeds, so that a refusal leaves none.
func (ds *destinations) resolve(caller *core.APIKey, d *core.Definition, use func() error) error {
	tx := ds.tx
	if d.URL == "" {
		if tx.Endpoint(core.Ref{Env: caller.Env, Key: d.Endpoint}) == nil {
			return core.RefuseField(model.NotFound, "body.endpoint", "is not an endpoint in this key's environment")
		}
		return use()
	}
	url := store.Name{Env: caller.Env, Name: d.URL}
	e := ds.byURL[url]
	if e == nil {
		e = tx.OldestEndpoint(caller.Env, d.URL)
	}
	if e == nil {
		tx.LockEnvironment(caller.Env) // Another node may be making the same one.
		e = tx.OldestEndpoint(caller.Env, d.URL)
	}
	isNew := e == nil
	if isNew {
		if !caller.Has(model.EndpointsWrite) {
			return core.Refuse(model.Forbidden, "No endpoint has this url, and making one needs a key with the endpoints:write scope.")
		}
		settings, err := core.ParseEndpoint(&model.EndpointInput{URL: d.URL})
		if err != nil {
			return err
		}
		e = tx.NewEndpoint(caller.Env, caller.Key, settings)
		if err := ds.service.Vault.SealSecrets(e, &core.Secrets{Signing: signature.NewSecret()}); err != nil {
			return err
		}
	}
	d.Endpoint = e.Key
	if err := use(); err != nil {
		return err
	}
	if isNew {
		tx.WriteEndpoint(nil, e)
	}
	if ds.byURL == nil {
		ds.byURL = map[store.Name]*core.Endpoint{}
	}
	ds.byURL[url] = e
	return nil
}

func (s *Service) checkURL(url string) error {
	err := s.Guard.CheckURL(url)
	if err == nil {
		return nil
	}
	code := model.InvalidRequest
	if _, forbidden := errors.AsType[*delivery.ForbiddenError](err); forbidden {
		code = model.DestinationForbidden
	}
	return core.RefuseField(code, "body.url", "is refused: %v", err)
}
