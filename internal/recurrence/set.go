package recurrence

import "math/bits"

// A set holds numbers from 0 to 63.
type set uint64

// between returns the numbers from lo to hi inclusive.
func between(lo, hi int) set { return set(1<<(hi+1) - 1).from(lo) }

func (s set) has(n int) bool  { return s>>n&1 != 0 }
func (s set) from(n int) set  { return s >> n << n }
func (s set) below(n int) set { return s & (1<<n - 1) }
func (s set) size() int       { return bits.OnesCount64(uint64(s)) }
func (s set) lowest() int     { return bits.TrailingZeros64(uint64(s)) }
func (s set) highest() int    { return bits.Len64(uint64(s)) - 1 }

// nth returns the member that has n smaller ones.
func (s set) nth(n int) int {
	for range n {
		s &= s - 1
	}
	return s.lowest()
}

func (s set) members() []int {
	members := make([]int, 0, s.size())
	for ; s != 0; s &= s - 1 {
		members = append(members, s.lowest())
	}
	return members
}
