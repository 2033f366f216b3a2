package nwb

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

func TestATimeThatCannotBeStoredLosesNoRow(t *testing.T) {
	mistakes := map[string]func(*core.NWBFile){
		"/session_start_time":            func(nwb *core.NWBFile) { nwb.SessionStartTime = time.Time{} },
		"/timestamps_reference_time":     func(nwb *core.NWBFile) { nwb.TimestampsReferenceTime = time.Unix(1716000000000, 0) },
		"/general/subject/date_of_birth": func(nwb *core.NWBFile) { nwb.GeneralSubject = &core.Subject{DateOfBirth: &time.Time{}} },
	}
	testschema.EachBackend(t, func(t *testing.T, place func() driver.Location) {
		for path, mistake := range mistakes {
			for _, undone := range []bool{true, false} {
				refused := func(err error) {
					t.Helper()
					if err == nil || !strings.Contains(err.Error(), path) {
						t.Errorf("got %v, want an error about %s", err, path)
					}
				}
				at, nwb := place(), newFile()
				arrays := map[string]*hdmf.Array[int16]{"fixed": hdmf.NewArray([]int16{}), "restyled": hdmf.Growable[int16]()}
				for name, data := range arrays {
					nwb.Acquisition.Put(name, &core.TimeSeries{Data: data, DataUnit: "m", StartingTime: new(0.0), StartingTimeRate: new(1.0)})
				}
				f, start := must(hdmf.Create(ctx, at, nwb, hdmf.NoSync())), nwb.SessionStartTime
				check(t, errors.Join(arrays["fixed"].Append(ctx, 1, 2), arrays["restyled"].With(hdmf.Gzip(4)).Append(ctx, 1, 2)))

				mistake(nwb)
				refused(must(hdmf.Validate(ctx, nwb)))
				refused(hdmf.Write(ctx, place(), nwb))
				refused(f.Save(ctx))
				if undone {
					nwb.SessionStartTime, nwb.TimestampsReferenceTime, nwb.GeneralSubject = start, start, nil
					check(t, errors.Join(f.Save(ctx), f.Close()))
				} else {
					refused(f.Close())
				}

				f = must(hdmf.Open(ctx, at, core.Namespace(), hdmf.Strict()))
				for name := range arrays {
					data := must(hdmf.Get[*core.TimeSeries](ctx, f, "/acquisition/"+name)).Data
					wantText(t, fmt.Sprint(must(hdmf.View[int16](data).Read(ctx))), "[1 2]")
				}
				check(t, f.Close())
			}
		}
	})
}
