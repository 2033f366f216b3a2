package writer

import (
	"context"
	"errors"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/local"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/reader"
)

// CreatePath starts the file that is to be at path. place is how to read it.
func CreatePath(ctx context.Context, path string, place reader.Place, o driver.WriteOptions) (*File, error) {
	disk, err := local.CreateDisk(ctx, path, o)
	if err != nil {
		return nil, err
	}
	return Create(ctx, disk, place)
}

// UpdatePath opens the file at path. place is how to read it.
func UpdatePath(ctx context.Context, path string, place reader.Place, o driver.WriteOptions) (*File, error) {
	disk, err := local.OpenDisk(ctx, path, o)
	if err != nil {
		return nil, err
	}
	f, err := Update(ctx, disk, place)
	if err != nil {
		return nil, err
	} else if err := disk.Admit(); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
