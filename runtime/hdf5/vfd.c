//go:build cgo && unix

// The virtual file driver through which libhdf5 reaches a store.

#include "_cgo_export.h"
#include "shim.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#if H5_VERSION_GE(1, 13, 0)
#include <H5FDdevelop.h>
#endif

typedef struct {
	H5FD_t base;
	hg_store *store;
	bool borrowed;
} handle;

// opening is the store of the file that hg_open_file is opening.
static hg_store *opening;

static hg_store *store_of(const H5FD_t *file) { return ((const handle *)file)->store; }

// open_source opens a file that a virtual dataset draws on. It is never changed.
static hg_store *open_source(const char *name) {
	int fd = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat info;
	hg_store *s = NULL;
	if (fd >= 0 && fstat(fd, &info) == 0 && S_ISREG(info.st_mode)) s = hg_store_new(fd, -1, info.st_size);
	if (fd >= 0 && !s) close(fd);
	return s;
}

static H5FD_t *vfd_open(const char *name, unsigned flags, hid_t fapl, haddr_t maxaddr) {
	handle *h = calloc(1, sizeof *h);
	if (!h) return NULL;
	h->borrowed = opening != NULL;
	if (!(h->store = opening ? opening : open_source(name))) {
		free(h);
		return NULL;
	}
	return &h->base;
}

static herr_t vfd_close(H5FD_t *file) {
	if (!((handle *)file)->borrowed) {
		close(store_of(file)->fd);
		hg_store_free(store_of(file));
	}
	free(file);
	return 0;
}

static int vfd_cmp(const H5FD_t *a, const H5FD_t *b) {
	uintptr_t x = (uintptr_t)store_of(a), y = (uintptr_t)store_of(b);
	return (x > y) - (x < y);
}

static herr_t vfd_query(const H5FD_t *file, unsigned long *flags) {
	*flags = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA | H5FD_FEAT_DATA_SIEVE |
	         H5FD_FEAT_AGGREGATE_SMALLDATA | H5FD_FEAT_DEFAULT_VFD_COMPATIBLE;
	return 0;
}

static haddr_t vfd_get_eoa(const H5FD_t *file, H5FD_mem_t type) { return store_of(file)->end; }

static herr_t vfd_set_eoa(H5FD_t *file, H5FD_mem_t type, haddr_t addr) {
	store_of(file)->end = addr;
	return 0;
}

static haddr_t vfd_get_eof(const H5FD_t *file, H5FD_mem_t type) { return store_of(file)->size; }

static herr_t vfd_read(H5FD_t *file, H5FD_mem_t type, hid_t dxpl, haddr_t addr, size_t size, void *buf) {
	int err = hg_store_read(store_of(file), addr, size, buf);
	if (err) H5Epush2(H5E_DEFAULT, __FILE__, __func__, __LINE__, H5E_ERR_CLS, H5E_IO, H5E_READERROR, "%s", strerror(err));
	return err ? -1 : 0;
}

static herr_t vfd_write(H5FD_t *file, H5FD_mem_t type, hid_t dxpl, haddr_t addr, size_t size, const void *buf) {
	hg_store_write(store_of(file), addr, size, buf);
	return 0;
}

static const H5FD_class_t vfd = {
#ifdef H5FD_CLASS_VERSION
	.version = H5FD_CLASS_VERSION,
	.value = 437, // from the range that is left for private use
#endif
	.name = "hdmfgen",
	.maxaddr = INT64_MAX,
	.fc_degree = H5F_CLOSE_WEAK,
	.open = vfd_open,
	.close = vfd_close,
	.cmp = vfd_cmp,
	.query = vfd_query,
	.get_eoa = vfd_get_eoa,
	.set_eoa = vfd_set_eoa,
	.get_eof = vfd_get_eof,
	.read = vfd_read,
	.write = vfd_write,
	.fl_map = H5FD_FLMAP_DICHOTOMY,
};

static const H5Z_class2_t lzf = {
	.version = H5Z_CLASS_T_VERS,
	.id = 32000,
	.encoder_present = true,
	.decoder_present = true,
	.name = "lzf",
	.filter = (H5Z_func_t)hgFilterLZF,
};

static herr_t set_caches(hid_t fapl) {
	// Metadata is mostly passed through once, which a cache that fits the
	// processor's does fastest. It still grows for the heap of a large group.
	H5AC_cache_config_t metadata = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
	if (H5Pget_mdc_config(fapl, &metadata) < 0) return -1;
	metadata.set_initial_size = true;
	metadata.initial_size = metadata.min_size = 128 << 10;
	metadata.incr_mode = H5C_incr__off;
	metadata.decr_mode = H5C_decr__off;
	metadata.flash_multiple = 2;
	if (H5Pset_mdc_config(fapl, &metadata) < 0) return -1;
	// This one is for each open dataset whose chunks are left to libhdf5.
	return H5Pset_cache(fapl, 0, 521, 4 << 20, 0.75);
}

hid_t hg_open_file(const char *name, hg_store *s, bool create, bool roomy) {
	static hid_t driver;
	if (driver <= 0 && (H5Zregister(&lzf) < 0 || (driver = H5FDregister(&vfd)) < 0)) return -1;
	hid_t file = -1, fapl = H5Pcreate(H5P_FILE_ACCESS), fcpl = roomy ? H5Pcreate(H5P_FILE_CREATE) : H5P_DEFAULT;
	if (H5Pset_driver(fapl, driver, NULL) >= 0 && set_caches(fapl) >= 0 && (!roomy || hg_make_roomy(fcpl) >= 0) &&
	    H5Pset_libver_bounds(fapl, H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST) >= 0) {
		opening = s;
		file = create ? H5Fcreate(name, H5F_ACC_TRUNC, fcpl, fapl)
		              : H5Fopen(name, s->shadow < 0 ? H5F_ACC_RDONLY : H5F_ACC_RDWR, fapl);
		opening = NULL;
	}
	H5Pclose(fapl);
	if (roomy) H5Pclose(fcpl);
	return file;
}
