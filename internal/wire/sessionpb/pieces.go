package sessionpb

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/inari/inari/internal/identity"
)

// PieceBytes is the most data in a Piece or an Answer.
const PieceBytes = 1 << 20

// Send sends a message in pieces, of which first is the first. If the other end stops reading, its reply says why.
func Send(first *Piece, message []byte, send func(*Piece) error) error {
	piece := first
	for piece.Data = range slices.Chunk(message, PieceBytes) {
		if err := send(piece); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		piece = new(Piece)
	}
	return nil
}

// Join reads the data of a stream's messages as one.
func Join[M interface{ GetData() []byte }](first M, next func() (M, error)) io.Reader {
	return &joined[M]{next, first.GetData()}
}

type joined[M interface{ GetData() []byte }] struct {
	next   func() (M, error)
	unread []byte
}

func (j *joined[M]) Read(into []byte) (int, error) {
	for len(j.unread) == 0 {
		message, err := j.next()
		if err != nil {
			return 0, err
		}
		j.unread = message.GetData()
	}
	n := copy(into, j.unread)
	j.unread = j.unread[n:]
	return n, nil
}

// CallerOf mends a name that is only claimed, since Protocol Buffers carry nothing but UTF-8.
func CallerOf(who identity.Identity) *Caller {
	if who.Method == identity.Unchecked {
		who.User = strings.ToValidUTF8(who.User, "\uFFFD")
	}
	return &Caller{User: who.User, Real: who.Real, Method: string(who.Method), Groups: who.Groups, Address: who.Address}
}

// Identity undoes CallerOf.
func (c *Caller) Identity() identity.Identity {
	return identity.Identity{User: c.GetUser(), Real: c.GetReal(), Method: identity.Method(c.GetMethod()), Groups: c.GetGroups(), Address: c.GetAddress()}
}
