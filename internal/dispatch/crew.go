package dispatch

import "time"

// crew runs each job at once on a goroutine of its own, and reuses those that
// are free: growing a new stack costs a quarter as much as a whole request.
type crew[Job any] struct {
	do   func(Job)
	free chan Job
}

func newCrew[Job any](do func(Job)) crew[Job] { return crew[Job]{do, make(chan Job)} }

func (c crew[Job]) run(job Job) {
	select {
	case c.free <- job:
	default:
		go c.work(job)
	}
}

// work ends after a second or two without a job.
func (c crew[Job]) work(job Job) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	c.do(job)
	for busy := true; ; {
		select {
		case job, open := <-c.free:
			if !open {
				return
			}
			c.do(job)
			busy = true
		case <-ticker.C:
			if !busy {
				return
			}
			busy = false
		}
	}
}

// dismiss ends the goroutines once their jobs are done.
func (c crew[Job]) dismiss() { close(c.free) }
