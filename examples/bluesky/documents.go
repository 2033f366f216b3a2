package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
)

// These are event-model's documents, as far as they are recorded.

type descriptor struct {
	UID      string             `json:"uid"`
	Name     string             `json:"name"`
	DataKeys map[string]dataKey `json:"data_keys"`
}

type dataKey struct {
	DType      string `json:"dtype"`
	DTypeNumpy any    `json:"dtype_numpy"`
	Shape      []int  `json:"shape"`
	External   string `json:"external"`
}

type event struct {
	Descriptor string         `json:"descriptor"`
	Time       float64        `json:"time"`
	SeqNum     int64          `json:"seq_num"`
	Data       map[string]any `json:"data"`
}

// eventPage is several events, as a list for each of their parts.
type eventPage struct {
	Descriptor string           `json:"descriptor"`
	Time       []float64        `json:"time"`
	SeqNum     []int64          `json:"seq_num"`
	Data       map[string][]any `json:"data"`
}

// eventsIn returns the events in a document of that name. Most have none.
func eventsIn(name string, document []byte) ([]event, error) {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	switch name {
	case "event":
		events := make([]event, 1)
		return events, decoder.Decode(&events[0])
	case "event_page":
		var page eventPage
		if err := decoder.Decode(&page); err != nil {
			return nil, err
		}
		return page.events()
	case "bulk_events":
		var byDescriptor map[string][]event
		err := decoder.Decode(&byDescriptor)
		return slices.Concat(slices.Collect(maps.Values(byDescriptor))...), err
	}
	return nil, nil
}

var errUnevenPage = errors.New("its lists differ in length")

func (p eventPage) events() ([]event, error) {
	if len(p.Time) != len(p.SeqNum) {
		return nil, errUnevenPage
	}
	events := make([]event, len(p.Time))
	for i := range events {
		events[i] = event{p.Descriptor, p.Time[i], p.SeqNum[i], map[string]any{}}
	}
	for name, readings := range p.Data {
		if len(readings) != len(events) {
			return nil, errUnevenPage
		}
		for i, reading := range readings {
			events[i].Data[name] = reading
		}
	}
	return events, nil
}
