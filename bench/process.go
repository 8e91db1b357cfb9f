package main

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/prometheus/procfs"
)

// ticksPerSecond is the unit of CPU time in /proc, on every Linux that Go supports.
const ticksPerSecond = 100

// treeUsage is what a process and all its descendants use.
type treeUsage struct {
	cpu      float64 // seconds so far, those of children that have ended among them
	ownCPU   float64 // the first process's part of that
	resident float64 // bytes now; pages that processes share count for each
}

func usageOf(pid int) (treeUsage, error) {
	processes, err := procfs.AllProcs()
	if err != nil {
		return treeUsage{}, err
	}
	var tree []procfs.ProcStat
	children := map[int][]procfs.ProcStat{}
	for _, p := range processes {
		stat, err := p.Stat()
		if err != nil {
			continue // it has just ended
		}
		children[stat.PPID] = append(children[stat.PPID], stat)
		if stat.PID == pid {
			tree = append(tree, stat)
		}
	}
	if len(tree) == 0 {
		return treeUsage{}, fmt.Errorf("process %d has ended", pid)
	}
	u := treeUsage{ownCPU: tree[0].CPUTime()}
	for i := 0; i < len(tree); i++ {
		p := tree[i]
		u.cpu += p.CPUTime() + float64(p.CUTime+p.CSTime)/ticksPerSecond
		u.resident += float64(p.ResidentMemory())
		tree = append(tree, children[p.PID]...)
	}
	return u, nil
}

// usageDuring returns the CPU seconds that a process and its descendants use while work runs.
func usageDuring(pid int, work func() error) (treeUsage, error) {
	before, err := usageOf(pid)
	if err == nil {
		err = work()
	}
	if err != nil {
		return treeUsage{}, err
	}
	after, err := usageOf(pid)
	return treeUsage{cpu: after.cpu - before.cpu, ownCPU: after.ownCPU - before.ownCPU}, err
}

func cpuDuring(pid int, work func() error) (float64, error) {
	used, err := usageDuring(pid, work)
	return used.cpu, err
}

// privateMemory returns the bytes that a process shares with no other, and could not drop.
func privateMemory(pid int) (float64, error) {
	p, err := procfs.NewProc(pid)
	if err != nil {
		return 0, err
	}
	pages, err := p.ProcSMapsRollup()
	return float64(pages.PrivateDirty), err
}

// peakMemory returns the most bytes that one process has ever had resident.
func peakMemory(pid int) (float64, error) {
	p, err := procfs.NewProc(pid)
	if err != nil {
		return 0, err
	}
	status, err := p.NewStatus()
	return float64(status.VmHWM), err
}

func describeMachine() (string, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return "", err
	}
	cpus, cpuErr := proc.CPUInfo()
	memory, memoryErr := proc.Meminfo()
	if err := errors.Join(cpuErr, memoryErr); err != nil {
		return "", err
	}
	return fmt.Sprintf("%d cores (%s), %.0f GiB, %s.",
		runtime.NumCPU(), cpus[0].ModelName, float64(*memory.MemTotal)/(1<<20), runtime.Version()), nil
}
