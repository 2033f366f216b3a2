// A store is a file whose committed bytes change only at the next commit.
//
// Writes past the committed end go straight to the file, where nothing refers
// to them yet. Writes before it are held at the same offsets in a sparse,
// nameless shadow file, from which a commit copies them.
#ifndef HG_STORE_H
#define HG_STORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct hg_note hg_note;

typedef struct {
	int fd, shadow;
	uint64_t committed; // bytes that belong to the last commit
	uint64_t size;      // bytes in the file
	uint64_t end;       // bytes that libhdf5 has allocated
	uint64_t *held;     // a bit for each committed page that is in the shadow
	// After a failure, and while closing, writes reach only the notes.
	bool frozen;
	int failure; // errno of the write that failed
	hg_note *notes, *last_note;
	// A read into guarded fails if it is longer than room.
	const void *guarded;
	size_t room;
} hg_store;

hg_store *hg_store_new(int fd, int shadow, uint64_t size);
void hg_store_free(hg_store *s);

// These return 0 or an errno.
int hg_store_read(hg_store *s, uint64_t at, size_t n, void *buf);
int hg_store_commit(hg_store *s);

// hg_store_write reports a failure in s->failure alone. libhdf5 must not learn
// of one, because it could then neither close the file nor exit cleanly.
void hg_store_write(hg_store *s, uint64_t at, size_t n, const void *buf);

#endif
