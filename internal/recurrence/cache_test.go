package recurrence

import "testing"

func TestCacheIsBounded(t *testing.T) {
	c := newCache[int, int](10)
	for key := range 100 {
		if got, _ := c.load(key, func(n int) (int, error) { return -n, nil }); got != -key {
			t.Fatalf("load(%d) = %d", key, got)
		}
	}
	if len(c.entries) != 10 {
		t.Errorf("it holds %d entries, want 10", len(c.entries))
	}
}
