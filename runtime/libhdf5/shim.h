// What Go cannot ask of libhdf5 directly: callbacks, macros, calls that differ
// between versions, and runs of calls that always go together. Everything here
// is called under one lock, and fails with a negative result.
#ifndef HG_SHIM_H
#define HG_SHIM_H

#include <hdf5.h>

#include <stdbool.h>

// hg_enter makes libhdf5 keep this thread's errors instead of printing them.
void hg_enter(void);
// hg_take_error returns the first error since the last call, or "".
const char *hg_take_error(void);

// A new file's root is roomy if that is asked for.
hid_t hg_open_file(const char *name, bool create, bool roomy);

// A roomy object has the header of HDF5 1.8, which takes attributes of any size.
herr_t hg_make_roomy(hid_t creation_properties);
hid_t hg_make_group(hid_t parent, const char *name, bool roomy);
htri_t hg_is_roomy(hid_t object);

// Objects and links.
typedef struct {
	haddr_t addr;
	H5O_type_t type;
	unsigned links;
} hg_object;

typedef struct {
	H5L_type_t type;
	haddr_t addr; // of a hard link's object
	size_t size;  // of any other link's value
} hg_link;

// hg_names holds entries that are each an address and a NUL-terminated name.
typedef struct {
	char *bytes;
	size_t used, room, count, limit;
} hg_names;

hid_t hg_open_object(hid_t file, haddr_t addr);
herr_t hg_object_info(hid_t object, hg_object *out);
// hg_link_info returns 0 if there is no such link.
htri_t hg_link_info(hid_t group, const char *name, hg_link *out);
// hg_list_links returns 1 if it stopped at limit. Only hard links have an address.
herr_t hg_list_links(hid_t group, size_t limit, hg_names *out);
herr_t hg_list_attrs(hid_t object, hg_names *out);

// Datasets and attributes.
typedef struct {
	hid_t type; // the caller closes it
	// key is the same for equal types. It lasts until the next call.
	const char *key;
	size_t key_size;
	bool null;
	int rank;
	hsize_t shape[H5S_MAX_RANK], max_shape[H5S_MAX_RANK];
} hg_array;

herr_t hg_type_key(hid_t type, hg_array *out);
herr_t hg_dataset_info(hid_t dataset, hg_array *out);
hid_t hg_open_attr(hid_t object, const char *name, hg_array *out);
// hg_finish_attr reads the attribute unless buf is NULL, and closes it and its type.
herr_t hg_finish_attr(hid_t attr, hid_t type, char *buf);
herr_t hg_put_attr(hid_t object, const char *name, bool replace, hid_t type, hid_t space, const char *buf);

// hg_transfer reads or writes a box, or with rank 0 the whole dataset.
herr_t hg_transfer(hid_t dataset, bool write, hid_t type, hid_t dxpl, int rank, const hsize_t *start, const hsize_t *count, char *buf);
// hg_rehearse replaces the one chunk in buf with what the dataset's filters would give back.
herr_t hg_rehearse(hid_t dataset, hid_t type, int rank, const hsize_t *chunk, char *buf);
herr_t hg_count_chunks(hid_t dataset, hsize_t *count);
herr_t hg_nth_chunk(hid_t dataset, hsize_t n, hsize_t *start);
herr_t hg_read_chunk(hid_t dataset, const hsize_t *start, uint32_t *skipped, char *buf, size_t room);
herr_t hg_write_chunk(hid_t dataset, const hsize_t *start, uint32_t skipped, const char *buf, size_t size);

// hg_transfer_class returns H5P_DATASET_XFER, which is a macro.
hid_t hg_transfer_class(void);

#endif
