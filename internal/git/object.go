package git

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"strconv"
	"strings"

	"pawl/internal/gitid"
)

type objectKind string

const (
	kindBlob   objectKind = "blob"
	kindCommit objectKind = "commit"
)

// header describes an object; it is zero if there is no such object.
type header struct {
	id   string
	kind objectKind
	size int64
}

type query string

const (
	queryInfo     query = "info"
	queryContents query = "contents"
)

// inspect looks up objects in one round trip. For queryContents, each must read exactly size bytes.
func inspect[Name ~string](
	ctx context.Context, r *Repo, what query, names []Name, each func(i int, h header, body io.Reader) error,
) error {
	if len(names) == 0 {
		return nil
	}
	var request strings.Builder
	for _, name := range names {
		if strings.ContainsAny(string(name), "\n\r\x00") {
			return fmt.Errorf("%q cannot name a git object", name)
		}
		request.WriteString(string(what) + " " + string(name) + "\n")
	}
	request.WriteString("flush\n")
	return r.reader.ask(ctx, request.String(), func(replies *bufio.Reader) error {
		for i := range names {
			line, err := readLine(replies)
			if err != nil {
				return err
			}
			h := parseHeader(line)
			if err := each(i, h, replies); err != nil {
				return err
			}
			if what == queryContents && h.id != "" {
				if _, err := replies.Discard(1); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// parseHeader reads "ID KIND SIZE". The other replies end in "missing" or "ambiguous".
func parseHeader(line string) header {
	id, rest, _ := strings.Cut(line, " ")
	kind, digits, _ := strings.Cut(rest, " ")
	size, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return header{}
	}
	return header{id: id, kind: objectKind(kind), size: size}
}

func (h header) expect(kind objectKind, name string) error {
	if h.kind != kind {
		return fmt.Errorf("%s %q is %w", kind, name, ErrMissingObject)
	}
	return nil
}

func (h header) read(body io.Reader) ([]byte, error) {
	data := make([]byte, h.size)
	_, err := io.ReadFull(body, data)
	return data, err
}

func (r *Repo) readObject(ctx context.Context, kind objectKind, id string) (contents []byte, err error) {
	err = inspect(ctx, r, queryContents, []string{id}, func(_ int, h header, body io.Reader) (err error) {
		if err = h.expect(kind, id); err == nil {
			contents, err = h.read(body)
		}
		return err
	})
	return contents, err
}

// ReadBlob returns a file's content.
func (r *Repo) ReadBlob(ctx context.Context, id gitid.Blob) ([]byte, error) {
	return r.readObject(ctx, kindBlob, string(id))
}

func (r *Repo) blobSize(ctx context.Context, id gitid.Blob) (size int64, err error) {
	err = inspect(ctx, r, queryInfo, []gitid.Blob{id}, func(_ int, h header, _ io.Reader) error {
		size = h.size
		return h.expect(kindBlob, string(id))
	})
	return size, err
}

// CopyBlob writes a file's content to w, without holding it in memory, and returns its size.
func (r *Repo) CopyBlob(ctx context.Context, w io.Writer, id gitid.Blob) (size int64, err error) {
	err = inspect(ctx, r, queryContents, []gitid.Blob{id}, func(_ int, h header, body io.Reader) (err error) {
		if err = h.expect(kindBlob, string(id)); err == nil {
			size, err = io.CopyN(w, body, h.size)
		}
		return err
	})
	return size, err
}

// HashBlob returns a file's SHA-256 and size.
func (r *Repo) HashBlob(ctx context.Context, id gitid.Blob) (sha256hex string, size int64, err error) {
	sum := sha256.New()
	size, err = r.CopyBlob(ctx, sum, id)
	return hex.EncodeToString(sum.Sum(nil)), size, err
}
