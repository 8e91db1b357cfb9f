package fleet

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/inari/inari/internal/engine/fleet/enginepb"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// errLakeDiffers is the class of a statement whose engine is on a node with other files than its gateway.
var errLakeDiffers = sqlerr.Class{Name: "FAILED_READ_FILE.NODES_DIFFER", State: "KD001"}

// stampTime is allowed for each file that a node must look at before it takes a statement.
const stampTime = 5 * time.Millisecond

const absent = -1

func stampOf(path string) *enginepb.Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return &enginepb.Stamp{Size: absent}
	}
	return &enginepb.Stamp{Size: info.Size(), ModifiedUnixNano: info.ModTime().UnixNano()}
}

func (f *Fleet) stampInLake(name []byte) *enginepb.Stamp {
	path := string(name)
	if !slices.ContainsFunc(f.lake, func(folder string) bool { return strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/") }) {
		return &enginepb.Stamp{Size: absent}
	}
	return stampOf(path)
}

func same(a, b *enginepb.Stamp) bool {
	return a.GetSize() == b.GetSize() && a.GetModifiedUnixNano() == b.GetModifiedUnixNano()
}

// compareLakes fails unless the other node saw each file as this one did, just before or just after.
func compareLakes(files []string, before, theirs []*enginepb.Stamp, host string) error {
	for i, path := range files {
		if same(before[i], theirs[i]) {
			continue
		}
		after, seen := stampOf(path), theirs[i].GetModifiedUnixNano()
		beingWritten := !same(before[i], after) && before[i].GetModifiedUnixNano() <= seen && seen <= after.GetModifiedUnixNano()
		switch {
		case same(after, theirs[i]), beingWritten:
		case theirs[i].GetSize() == absent:
			return errLakeDiffers.New("The lake of node %s, which holds the engine, lacks the file %s. Every node needs the same lake, at the same path.", host, path)
		default:
			return errLakeDiffers.New("The file %s has another size or time on node %s, which holds the engine. Every node needs the same lake, at the same path.", path, host)
		}
	}
	return nil
}
