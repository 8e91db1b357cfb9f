package function

import "time"

// Cancel withdraws the call, if it has not been answered: it leaves the queue, or its
// worker is told to stop.
func (c *Call) Cancel() {
	c.broker.mu.Lock()
	defer c.broker.mu.Unlock()
	c.cancelLocked()
}

func (c *Call) cancelLocked() {
	if c.answer != nil {
		// It counts as a failure, or callers who give up would hide a slow function.
		c.answer = func(string, *Error) {}
		c.broker.abandonLocked(c, &Error{Kind: Timeout})
	}
}

// check runs on the call's timer. It fails the call if its time is up or it has waited
// long enough for a worker, and otherwise sets the timer for when either could be so.
func (c *Call) check() {
	b, f := c.broker, c.function
	b.mu.Lock()
	defer b.mu.Unlock()
	if c.answer == nil {
		return
	}
	now := time.Now()
	left := c.deadline.Sub(now)
	if left <= 0 {
		b.abandonLocked(c, errTimeout())
		return
	}
	patience := b.config.NoWorkerWait
	if c.line != nil && c.stranded.IsZero() && !f.attended() {
		patience -= min(now.Sub(c.arrived), now.Sub(f.lastSeen))
	}
	if patience <= 0 {
		b.finishLocked(c, "", errNoWorker(f.name))
		return
	}
	c.timer.Reset(min(left, patience))
}

// abandonLocked fails a call without waiting for its worker.
func (b *Broker) abandonLocked(c *Call, err *Error) {
	var freed *Worker
	if p := c.peer; p != nil {
		p.link.Cancel(c.ticket)
		freed = p.recallLocked(c)
	} else if c.worker != nil {
		c.worker.sink.Cancel(c.ticket)
	}
	b.finishLocked(c, "", err)
	freed.refillLocked()
}

// finishLocked answers a call, unless it has already ended.
func (b *Broker) finishLocked(c *Call, result string, err *Error) {
	answer := c.answer
	if answer == nil {
		return
	}
	if err == nil {
		err = CheckResult(result)
	}
	if err != nil {
		result = ""
		ran := c.delivered && err.Kind != Denied // which a handler says before it does anything
		err = &Error{Kind: err.Kind, Message: err.Message[:min(len(err.Message), MaxSize)], Delivered: ran}
	}
	now := time.Now()
	b.countLocked(c.function, c, err, now)
	b.releaseLocked(c, now)
	answer(result, err)
}

// releaseLocked ends a call and gives back all that it held, except a pushed worker's
// slot, which stays taken until that worker answers.
func (b *Broker) releaseLocked(c *Call, now time.Time) {
	f, caller := c.function, c.terms.Caller
	c.timer.Stop()
	c.answer, c.terms.Args = nil, ""
	if c.line != nil {
		c.line.remove(c)
	}
	c.stopServingLocked(now)
	delete(b.fetched, c.id)
	delete(f.calls, c)
	b.bytes -= c.cost
	b.noteDrainedLocked()
	if b.bytesOf[caller] -= c.cost; b.bytesOf[caller] == 0 {
		delete(b.bytesOf, caller)
	}
	if f.meter == nil && len(f.calls) == 0 {
		delete(b.functions, f.name)
	}
}

// handOverLocked marks the call as delivered and gives up its argument.
func (c *Call) handOverLocked() (args string) {
	c.delivered, c.serving = true, true
	c.function.serving++
	args, c.terms.Args = c.terms.Args, ""
	return args
}

func (c *Call) stopServingLocked(now time.Time) {
	if c.serving {
		c.serving = false
		c.function.serving--
		c.function.lastSeen = now
	}
}
