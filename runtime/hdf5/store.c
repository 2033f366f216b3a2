//go:build cgo && unix

#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include "store.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	PAGE = 4096,
	COPY_BUFFER = 256 << 10,
	LARGE_WRITE = 1 << 20,
	MAX_TRANSFER = 1 << 30, // some systems refuse more in one call
	MAX_NOTE = 4 << 20,     // longer writes are contents, which are not read back
};

// A note is a write that is remembered only so that libhdf5 can read it back.
struct hg_note {
	hg_note *next;
	uint64_t at;
	size_t n;
	char bytes[];
};

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

// read_at gives zeros past the end of the file.
static int read_at(int fd, uint64_t at, size_t n, char *buf) {
	while (n > 0) {
		ssize_t got = pread(fd, buf, least(n, MAX_TRANSFER), at);
		if (got < 0 && errno == EINTR) continue;
		if (got < 0) return errno;
		if (got == 0) break;
		at += got, buf += got, n -= got;
	}
	memset(buf, 0, n);
	return 0;
}

static int write_at(int fd, uint64_t at, size_t n, const char *buf) {
	while (n > 0) {
		ssize_t put = pwrite(fd, buf, least(n, MAX_TRANSFER), at);
		if (put < 0 && errno == EINTR) continue;
		if (put <= 0) return put < 0 ? errno : EIO;
		at += put, buf += put, n -= put;
	}
	return 0;
}

static int copy_range(int to, int from, uint64_t at, uint64_t end, char *buf, size_t room) {
	int err = 0;
	for (; at < end && !err; at += room) {
		size_t n = least(end - at, room);
		if (!(err = read_at(from, at, n, buf))) err = write_at(to, at, n, buf);
	}
	return err;
}

static int resize(int fd, uint64_t size) {
	while (ftruncate(fd, size) < 0)
		if (errno != EINTR) return errno;
	return 0;
}

hg_store *hg_store_new(int fd, int shadow, uint64_t size) {
	hg_store *s = malloc(sizeof *s);
	if (s) *s = (hg_store){.fd = fd, .shadow = shadow, .committed = size, .size = size, .frozen = shadow < 0};
	return s;
}

void hg_store_free(hg_store *s) {
	for (hg_note *note = s->notes, *next; note; note = next) {
		next = note->next;
		free(note);
	}
	free(s->held);
	free(s);
}

static bool is_held(const hg_store *s, uint64_t at) {
	return s->held && at < s->committed && s->held[at / PAGE / 64] >> (at / PAGE % 64) & 1;
}

// run_end returns where the bytes from at stop being all held or all not held.
static uint64_t run_end(const hg_store *s, uint64_t at, uint64_t end) {
	if (!s->held || at >= s->committed) return end;
	bool held = is_held(s, at);
	end = least(end, s->committed);
	do {
		uint64_t step = s->held[at / PAGE / 64] ? PAGE : PAGE * 64;
		at += step - at % step;
	} while (at < end && is_held(s, at) == held);
	return least(at, end);
}

int hg_store_read(hg_store *s, uint64_t at, size_t n, void *buf) {
	if (buf == s->guarded && n > s->room) return EOVERFLOW;
	uint64_t end = at + n;
	for (uint64_t from = at, to; from < end; from = to) {
		to = run_end(s, from, end);
		int err = read_at(is_held(s, from) ? s->shadow : s->fd, from, to - from, (char *)buf + (from - at));
		if (err) return err;
	}
	for (hg_note *note = s->notes; note; note = note->next) {
		uint64_t from = note->at > at ? note->at : at, to = least(note->at + note->n, end);
		if (from < to) memcpy((char *)buf + (from - at), note->bytes + (from - note->at), to - from);
	}
	return 0;
}

static void take_note(hg_store *s, uint64_t at, size_t n, const void *buf) {
	hg_note *note = n <= MAX_NOTE ? malloc(sizeof *note + n) : NULL;
	if (!note) return;
	*note = (hg_note){.at = at, .n = n};
	memcpy(note->bytes, buf, n);
	*(s->notes ? &s->last_note->next : &s->notes) = note;
	s->last_note = note;
}

// hold writes to the shadow, first copying the pages that it covers in part.
static int hold(hg_store *s, uint64_t at, uint64_t end, const char *buf) {
	if (!s->held && !(s->held = calloc(s->committed / PAGE / 64 + 1, sizeof *s->held))) return ENOMEM;
	char page[PAGE];
	int err = 0;
	for (uint64_t from = at - at % PAGE; from < end && !err; from += PAGE) {
		uint64_t to = least(from + PAGE, s->committed);
		if ((from < at || to > end) && !is_held(s, from)) err = copy_range(s->shadow, s->fd, from, to, page, PAGE);
	}
	if (err || (err = write_at(s->shadow, at, end - at, buf))) return err;
	for (uint64_t p = at / PAGE; p * PAGE < end; p++) s->held[p / 64] |= (uint64_t)1 << p % 64;
	return 0;
}

static int write_through(hg_store *s, uint64_t at, size_t n, const char *buf) {
	// Zeros past the end are there already, which makes filling a dataset free.
	if (at >= s->size && buf[0] == 0 && memcmp(buf, buf + 1, n - 1) == 0) return 0;
#ifdef __linux__
	// Room that is asked for at once is a quarter faster to fill. Should there be
	// none, the write says so.
	if (n >= LARGE_WRITE && at + n > s->size) fallocate(s->fd, 0, at, n);
#endif
	if (at + n > s->size) s->size = at + n;
	return write_at(s->fd, at, n, buf);
}

void hg_store_write(hg_store *s, uint64_t at, size_t n, const void *buf) {
	if (!s->frozen) {
		size_t before = at < s->committed ? least(n, s->committed - at) : 0;
		if (before > 0) s->failure = hold(s, at, at + before, buf);
		if (before < n && !s->failure) s->failure = write_through(s, at + before, n - before, (const char *)buf + before);
		s->frozen = s->failure != 0;
	}
	if (s->frozen) take_note(s, at, n, buf);
}

// reserve gives every held page its room in the file, where it may be a hole,
// so that a full disk stops a commit before it begins.
static int reserve(const hg_store *s) {
#ifdef __linux__
	for (uint64_t from = 0, to; from < s->committed; from = to) {
		to = run_end(s, from, s->committed);
		if (is_held(s, from) && fallocate(s->fd, 0, from, to - from) < 0 && (errno == ENOSPC || errno == EDQUOT)) return errno;
	}
#endif
	return 0;
}

static int apply(const hg_store *s, char *buf) {
	int err = 0;
	for (uint64_t from = 0, to; from < s->committed && !err; from = to) {
		to = run_end(s, from, s->committed);
		if (is_held(s, from)) err = copy_range(s->fd, s->shadow, from, to, buf, COPY_BUFFER);
	}
	return err;
}

// apply_detached runs apply in a child with a session of its own, which a
// signal to this process or its group cannot stop halfway. The child shares the
// file's lock, so nobody opens the file until it has finished.
static bool apply_detached(const hg_store *s, char *buf) {
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
#ifdef __linux__
	pid_t child = vfork();
#else
	pid_t child = fork();
#endif
	if (child == 0) {
		setsid();
		_exit(apply(s, buf) != 0);
	}
	int status = -1;
	while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return status == 0;
}

static int apply_held(hg_store *s) {
	char *buf = malloc(COPY_BUFFER);
	int err = buf ? reserve(s) : ENOMEM;
	if (!err) {
		if (!apply_detached(s, buf)) err = apply(s, buf);
		// Even if that failed, what was applied may refer to any part of the file.
		s->committed = s->size;
		free(s->held);
		s->held = NULL;
		resize(s->shadow, 0);
	}
	free(buf);
	return err;
}

int hg_store_commit(hg_store *s) {
	int err = s->failure;
	if (!err && s->size < s->end && !(err = resize(s->fd, s->end))) s->size = s->end;
	if (!err && s->held) err = apply_held(s);
	if (!err) {
		s->committed = s->end;
		if (s->size > s->end && resize(s->fd, s->end) == 0) s->size = s->end;
	}
	s->failure = err;
	s->frozen = err != 0;
	return err;
}
