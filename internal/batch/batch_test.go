package batch_test

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/bide-dev/bide/internal/batch"
)

var errBad, errOutage = errors.New("a bad item"), errors.New("an outage")

func TestItemsThatWaitShareACommit(t *testing.T) {
	tests := []struct {
		name        string
		items       []int
		wantCommits [][]int
		wantErrs    []error
	}{
		{"they go together, up to the size", []int{1, 2, 3, 4}, [][]int{{1, 2, 3}, {4}}, []error{nil, nil, nil, nil}},
		{"a bad item fails alone", []int{1, -1, 3}, [][]int{{1, -1, 3}, {1}, {-1, 3}, {-1}, {3}}, []error{nil, errBad, nil}},
		{"an outage fails them all at once", []int{1, -2}, [][]int{{1, -2}}, []error{errOutage, errOutage}},
		{"one past the capacity is refused", []int{1, 2, 3, 4, 5}, [][]int{{1, 2, 3}, {4}}, []error{nil, nil, nil, nil, batch.ErrFull}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var commits [][]int
				release := make(chan struct{})
				queue := batch.New(batch.Config[int]{
					Size: 3, Capacity: 4, Outage: func(err error) bool { return errors.Is(err, errOutage) },
					Commit: func(items []int) error {
						<-release
						commits = append(commits, slices.Clone(items))
						return map[int]error{-1: errBad, -2: errOutage}[slices.Min(items)]
					},
				})
				// The first item holds the queue up while the others arrive.
				errs := make([]error, len(tt.items)+1)
				for i, item := range append([]int{0}, tt.items...) {
					go func() { errs[i] = queue.Do(item) }()
					synctest.Wait()
				}
				close(release)
				queue.Close()
				synctest.Wait()
				if !slices.EqualFunc(commits[1:], tt.wantCommits, slices.Equal) || !slices.Equal(errs[1:], tt.wantErrs) {
					t.Errorf("committed %v with %v, want %v with %v", commits[1:], errs[1:], tt.wantCommits, tt.wantErrs)
				}
				if err := queue.Do(1); !errors.Is(err, batch.ErrClosed) {
					t.Errorf("after Close: %v", err)
				}
			})
		})
	}
}
