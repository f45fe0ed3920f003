package service

import (
	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
)

// AddEnvironment stores an environment, and makes the parents that it lacks.
func AddEnvironment(tx *store.Tx, in *model.EnvironmentInput) *core.Environment {
	env := &core.Environment{
		Organization: core.Parent{Key: tx.NewKey(), Name: in.Organization}, Project: core.Parent{Key: tx.NewKey(), Name: in.Project},
		Key: tx.NewKey(), Name: in.Name, CreatedAt: tx.Now,
	}
	if sibling := tx.EnvironmentNamed(in.Organization, in.Project); sibling != nil {
		env.Organization, env.Project = sibling.Organization, sibling.Project
	} else if cousin := tx.EnvironmentNamed(in.Organization); cousin != nil {
		env.Organization = cousin.Organization
	}
	tx.AddEnvironment(env)
	return env
}

func (s *Service) createEnvironment(r *request, in *model.EnvironmentInput) (*model.EnvironmentResult, error) {
	if !r.caller.Operator {
		return nil, core.Refuse(model.Forbidden, "Only an operator key may create an environment.")
	}
	var c core.Checker
	c.Name("body.organization", c.Required("body.organization", in.Organization))
	c.Name("body.project", c.Required("body.project", in.Project))
	if c.Name("body.name", c.Required("body.name", in.Name)); c.Err != nil {
		return nil, c.Err
	}
	return answer(r, s.write, func(tx *store.Tx) (*model.EnvironmentResult, error) {
		tx.Setting(store.MasterKeyCheck) // Locked, so that two nodes cannot each make the same parent.
		if tx.EnvironmentNamed(in.Organization, in.Project, in.Name) != nil {
			return nil, nameTaken("An environment of this project")
		}
		return &model.EnvironmentResult{Environment: AddEnvironment(tx, in).View()}, nil
	})
}

func (s *Service) listEnvironments(r *request, in *model.Paging) (*model.Page[model.Environment], error) {
	return list(s, r, &core.Checker{}, *in, func(tx *store.Tx, page store.Page) store.Found[core.Environment] {
		if r.caller.Operator {
			return tx.ListEnvironments(page)
		}
		return store.Found[core.Environment]{Items: []*core.Environment{tx.Environment(r.caller.Env)}}
	}, plainView((*core.Environment).View))
}

func (s *Service) updateEnvironment(r *request, patch *core.Patch[model.EnvironmentUpdate]) (*model.EnvironmentResult, error) {
	return answer(r, s.write, func(tx *store.Tx) (*model.EnvironmentResult, error) {
		key := core.EnvironmentID.Parse(r.Param)
		var env *core.Environment
		if r.caller.Reaches(key) {
			env = tx.LockEnvironment(key)
		}
		if env == nil {
			return nil, core.Refuse(model.NotFound, "This key reaches no such environment. Check the id and the key.")
		}
		var c core.Checker
		if patch.Named["name"] {
			env.Name = c.Name("body.name", c.Required("body.name", patch.Fields.Name))
		}
		if patch.Named["alertEndpoint"] {
			env.AlertEndpoint = c.ID("body.alertEndpoint", core.EndpointID, patch.Fields.AlertEndpoint)
		}
		if c.Err != nil {
			return nil, c.Err
		}
		if holder := tx.EnvironmentNamed(env.Organization.Name, env.Project.Name, env.Name); holder != nil && holder.Key != key {
			return nil, nameTaken("An environment of this project")
		}
		if env.AlertEndpoint != 0 && tx.Endpoint(core.Ref{Env: key, Key: env.AlertEndpoint}) == nil {
			return nil, core.RefuseField(model.NotFound, "body.alertEndpoint", "is not an endpoint in that environment")
		}
		tx.UpdateEnvironment(env)
		return &model.EnvironmentResult{Environment: env.View()}, nil
	})
}
