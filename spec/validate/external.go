package validate

import (
	"context"
	"errors"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// externalFiles follows external links. It keeps only the latest file open,
// since there may be thousands.
type externalFiles struct {
	locate func(file string) driver.Location
	name   string
	file   driver.File
}

func (e *externalFiles) follow(ctx context.Context, name, path string) (*driver.Node, error) {
	if e.locate == nil {
		return nil, nil
	}
	if e.file == nil || e.name != name {
		e.close()
		at := e.locate(name)
		if at == nil {
			return nil, nil
		}
		file, err := at.Open(ctx)
		if err != nil {
			return nil, err
		}
		e.name, e.file = name, file
	}
	_, n, err := filetree.Resolve(ctx, e.file, path)
	if _, further := errors.AsType[*filetree.ExternalError](err); further {
		return nil, nil
	}
	return n, err
}

func (e *externalFiles) close() {
	if e.file != nil {
		_ = e.file.Close() // it was only read
		e.file = nil
	}
}
