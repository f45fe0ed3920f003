package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const clockTick = 10 * time.Millisecond // USER_HZ is 100 on Linux

// pids lists the stack's processes and all their descendants.
func (st *stack) pids() []string {
	var pids []string
	st.mu.Lock()
	for _, cmd := range st.procs {
		pids = append(pids, strconv.Itoa(cmd.Process.Pid))
	}
	st.mu.Unlock()
	for i := 0; i < len(pids); i++ {
		lists, _ := filepath.Glob("/proc/" + pids[i] + "/task/*/children")
		for _, list := range lists {
			text, _ := os.ReadFile(list)
			pids = append(pids, strings.Fields(string(text))...)
		}
	}
	return pids
}

// cpu is the user and system time that the stack has used so far.
func (st *stack) cpu() (total time.Duration) {
	for _, pid := range st.pids() {
		text, err := os.ReadFile("/proc/" + pid + "/stat")
		if err != nil {
			continue
		}
		fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
		for _, field := range fields[11:15] { // utime, stime, cutime, cstime
			ticks, _ := strconv.Atoi(field)
			total += time.Duration(ticks) * clockTick
		}
	}
	return total
}

// pssMB counts pages shared between processes once, unlike RSS.
func (st *stack) pssMB() (total float64) {
	for _, pid := range st.pids() {
		text, _ := os.ReadFile("/proc/" + pid + "/smaps_rollup")
		if _, rest, ok := strings.Cut(string(text), "\nPss:"); ok {
			var kb float64
			_, _ = fmt.Sscan(rest, &kb)
			total += kb / 1024
		}
	}
	return total
}

// watchMemory samples PSS every second until the returned function is called.
func (st *stack) watchMemory() (peak func() float64) {
	stop, answer := make(chan struct{}), make(chan float64)
	go func() {
		highest := 0.0
		for tick := time.Tick(time.Second); ; {
			select {
			case <-tick:
				highest = max(highest, st.pssMB())
			case <-stop:
				answer <- max(highest, st.pssMB())
				return
			}
		}
	}()
	return func() float64 { close(stop); return <-answer }
}
