package dashboard

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/model"
)

// reasons finish a sentence on why an occurrence waits, or why it ended.
var reasons = map[string]string{
	core.ReasonSlot:              "earlier callbacks hold all of its endpoint's slots, or no node is sending",
	core.ReasonRateLimit:         "it waits its turn under the endpoint's rate limit",
	core.ReasonPaused:            "its schedule is paused",
	core.ReasonEndpointPaused:    "its endpoint is paused",
	core.ReasonEndpointDown:      "its endpoint is down, and Bide is probing until it answers",
	core.ReasonOverlap:           "the run before it has not finished",
	core.ReasonMaxAttempts:       "it had no attempts left",
	core.ReasonRetryWindow:       "its time for retries ran out",
	core.ReasonExpired:           "it expired",
	core.ReasonGone:              "the receiver said that it is gone",
	core.ReasonRetryNever:        "the receiver asked for no retry",
	core.ReasonMissed:            "its time passed while Bide or the endpoint was down or held",
	core.ReasonCancelled:         "someone cancelled it",
	core.ReasonScheduleCancelled: "its schedule was cancelled",
	core.ReasonReplanned:         "its schedule's trigger was changed",
}

// past puts the reasons that can be either into the past.
var past = strings.NewReplacer(" is paused", " was paused", " has not ", " had not ")

// Why answers "why has this not arrived?".
func (v *visit) Why(o model.Occurrence, s model.Schedule) string {
	if o.SkippedCount > 0 && o.State != model.SkippedStale {
		return v.whyThisRun(o, s) + " The redelivery is of this run alone, not of the " + number(o.SkippedCount) + " skipped after it."
	}
	return v.whyThisRun(o, s)
}

func (v *visit) whyThisRun(o model.Occurrence, s model.Schedule) string {
	reason := cmp.Or(reasons[or(o.Reason, "")], "it is about to be sent")
	now := model.Time{Time: v.Now}
	next, finished := v.At(or(o.NextAttemptAt, o.PlannedFor)).Relative, v.At(or(o.FinishedAt, now)).Relative
	last := ""
	if o.LastError != nil {
		last = " (" + clause(*o.LastError) + ")"
	}
	// The API gives a reason only once the time has come.
	hold := ""
	if s.Status == model.Paused {
		hold = ", but " + reasons[core.ReasonPaused]
	} else if v.endpoint(o.Endpoint).Status == model.Paused {
		hold = ", but " + reasons[core.ReasonEndpointPaused]
	}
	then := "the next is due " + next + hold
	if o.Reason != nil {
		then = "the next is held up because " + reason
	}
	switch o.State {
	case model.Planned:
		return fmt.Sprintf("Its time has not come: it is planned for %s (%s)%s.", v.At(o.PlannedFor).Local, next, hold)
	case model.Due:
		return fmt.Sprintf("It fell due %s, but %s.", next, reason)
	case model.Dispatching:
		if o.Reason != nil {
			return "The receiver has accepted it, and Bide is waiting for word that the work is done."
		}
		return fmt.Sprintf("Attempt %d is on the wire, and the receiver has not answered yet.", o.Attempts)
	case model.RetryWait:
		return fmt.Sprintf("Attempt %d failed%s, and %s.", o.Attempts, last, then)
	case model.Ambiguous:
		return fmt.Sprintf("Attempt %d may have arrived but was not confirmed%s, and %s.", o.Attempts, last, then)
	case model.Succeeded:
		return fmt.Sprintf("It has arrived: the receiver accepted attempt %d %s.", o.Attempts, finished)
	case model.TerminalFailed:
		return fmt.Sprintf("Attempt %d was not confirmed%s, and Bide gave up %s because %s.", o.Attempts, last, finished, reason)
	case model.SkippedStale:
		if o.SkippedCount > 1 {
			return fmt.Sprintf("This run and the %s after it were skipped because %s.", number(o.SkippedCount-1), past.Replace(reason))
		}
		return fmt.Sprintf("It was skipped because %s.", past.Replace(reason))
	}
	if o.Attempts > 0 {
		return fmt.Sprintf("It was stopped after %s because %s.", count(o.Attempts, "attempt"), reason)
	}
	return fmt.Sprintf("Nothing was sent because %s.", reason)
}

// firstWord is one that is capitalized only for beginning a sentence, unlike TLS or Bide.
var firstWord = regexp.MustCompile(`^(The|A|An|No|Nothing|It) `)

// clause fits a sentence inside another.
func clause(sentence string) string {
	return firstWord.ReplaceAllStringFunc(strings.TrimSuffix(sentence, "."), strings.ToLower)
}

// Cause is Why in a few words, for a row of a table.
func (v *visit) Cause(o model.Occurrence) string {
	switch reason := reasons[or(o.Reason, "")]; {
	case o.State == model.Succeeded:
		return ""
	case o.LastError != nil || reason == "":
		return or(o.LastError, "")
	case o.FinishedAt != nil:
		return past.Replace(reason)
	default:
		return reason
	}
}
