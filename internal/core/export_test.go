package core

func (s *Schedule) ComeBy(now Millis) Millis { return s.comeBy(now) }
