// `steady` holds the most, but only `leak` grows with the number of rounds.
// Usage: leak ROUNDS heap|goroutine DEBUG
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"
)

var kept [][]byte

//go:noinline
func steady() {
	for i := 0; i < 400; i++ {
		kept = append(kept, make([]byte, 1<<16))
	}
}

//go:noinline
func stuck(started *sync.WaitGroup) {
	started.Done()
	select {}
}

//go:noinline
func leak(started *sync.WaitGroup) {
	for i := 0; i < 20; i++ {
		kept = append(kept, make([]byte, 1<<16))
	}
	go stuck(started)
}

func main() {
	runtime.MemProfileRate = 4096
	rounds, _ := strconv.Atoi(os.Args[1])
	debug, _ := strconv.Atoi(os.Args[3])
	var started sync.WaitGroup
	started.Add(rounds)
	steady()
	for i := 0; i < rounds; i++ {
		leak(&started)
	}
	started.Wait()
	runtime.GC()
	pprof.Lookup(os.Args[2]).WriteTo(os.Stdout, debug)
}
