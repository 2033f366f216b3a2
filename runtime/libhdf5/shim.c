//go:build cgo && unix

#include "shim.h"
#include "_cgo_export.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The outermost message of an error says what failed, and the innermost why.
static char what[256], why[512];
static bool failed;

static herr_t keep_frame(unsigned depth, const H5E_error2_t *frame, void *unused) {
	// A fruitless search for plugins hides the message that names the filter.
	if (frame->maj_num == H5E_PLUGIN || !frame->desc) return 0;
	if (depth == 0)
		snprintf(what, sizeof what, "%s", frame->desc);
	else
		snprintf(why, sizeof why, ": %s", frame->desc);
	return 0;
}

static herr_t keep_error(hid_t stack, void *unused) {
	if (!failed) {
		failed = true;
		what[0] = why[0] = 0;
		H5Ewalk2(stack, H5E_WALK_DOWNWARD, keep_frame, NULL);
	}
	return 0;
}

void hg_enter(void) {
	failed = false;
	H5Eset_auto2(H5E_DEFAULT, keep_error, NULL);
}

const char *hg_take_error(void) {
	static char message[sizeof what + sizeof why];
	if (!failed) return "";
	failed = false;
	snprintf(message, sizeof message, "%s%s", what, why);
	return message;
}

#if H5_VERSION_GE(1, 12, 0)
// A token of a native file is the address, least significant byte first.
static haddr_t token_addr(const H5O_token_t *token) {
	haddr_t addr = 0;
	for (int i = sizeof addr; i-- > 0;) addr = addr << 8 | token->__data[i];
	return addr;
}

hid_t hg_open_object(hid_t file, haddr_t addr) {
	H5O_token_t token = {0};
	for (size_t i = 0; i < sizeof addr; i++) token.__data[i] = addr >> 8 * i;
	return H5Oopen_by_token(file, token);
}

typedef H5O_info2_t object_info;
typedef H5L_info2_t link_info;
typedef H5O_native_info_t header_info;
#define get_header_info(object, info) H5Oget_native_info(object, info, H5O_NATIVE_INFO_HDR)
#define get_object_info H5Oget_info3
#define get_link_info H5Lget_info2
#define iterate_links H5Literate2
#define OBJECT_ADDR(info) token_addr(&(info).token)
#define LINK_ADDR(info) token_addr(&(info).u.token)
#else
hid_t hg_open_object(hid_t file, haddr_t addr) { return H5Oopen_by_addr(file, addr); }

typedef H5O_info_t object_info;
typedef H5L_info_t link_info;
typedef H5O_info_t header_info;
#define get_header_info(object, info) H5Oget_info2(object, info, H5O_INFO_HDR)
#define get_object_info H5Oget_info2
#define get_link_info H5Lget_info
#define iterate_links H5Literate
#define OBJECT_ADDR(info) (info).addr
#define LINK_ADDR(info) (info).u.address
#endif

// Tracking the order of attributes is the one way to give a single object the
// newer header.
herr_t hg_make_roomy(hid_t creation_properties) {
	return H5Pset_attr_creation_order(creation_properties, H5P_CRT_ORDER_TRACKED);
}

static const H5Z_class2_t lzf = {
	.version = H5Z_CLASS_T_VERS,
	.id = 32000,
	.encoder_present = 1,
	.decoder_present = 1,
	.name = "lzf",
	.filter = (H5Z_func_t)hgFilterLZF,
};

hid_t hg_open_file(const char *name, bool create, bool roomy) {
	static bool registered;
	if (!registered && H5Zregister(&lzf) < 0) return -1;
	registered = true;
	if (!create) return H5Fopen(name, H5F_ACC_RDONLY, H5P_DEFAULT);
	hid_t file = -1, fapl = H5Pcreate(H5P_FILE_ACCESS), fcpl = H5Pcreate(H5P_FILE_CREATE);
	if ((!roomy || hg_make_roomy(fcpl) >= 0) && H5Pset_libver_bounds(fapl, H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST) >= 0)
		file = H5Fcreate(name, H5F_ACC_TRUNC, fcpl, fapl);
	H5Pclose(fapl), H5Pclose(fcpl);
	return file;
}

hid_t hg_make_group(hid_t parent, const char *name, bool roomy) {
	if (!roomy) return H5Gcreate2(parent, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
	hid_t gcpl = H5Pcreate(H5P_GROUP_CREATE);
	hid_t group = hg_make_roomy(gcpl) < 0 ? -1 : H5Gcreate2(parent, name, H5P_DEFAULT, gcpl, H5P_DEFAULT);
	H5Pclose(gcpl);
	return group;
}

htri_t hg_is_roomy(hid_t object) {
	header_info info;
	return get_header_info(object, &info) < 0 ? -1 : info.hdr.version > 1;
}

herr_t hg_object_info(hid_t object, hg_object *out) {
	object_info info;
	if (get_object_info(object, &info, H5O_INFO_BASIC) < 0) return -1;
	*out = (hg_object){OBJECT_ADDR(info), info.type, info.rc};
	return 0;
}

htri_t hg_link_info(hid_t group, const char *name, hg_link *out) {
	link_info info;
	if (get_link_info(group, name, &info, H5P_DEFAULT) < 0) {
		if (H5Lexists(group, name, H5P_DEFAULT) != 0) return -1;
		failed = false;
		return 0;
	}
	*out = (hg_link){.type = info.type};
	if (info.type == H5L_TYPE_HARD)
		out->addr = LINK_ADDR(info);
	else
		out->size = info.u.val_size;
	return 1;
}

static herr_t add_name(hg_names *out, haddr_t addr, const char *name) {
	if (out->count++ == out->limit) return 1;
	size_t size = strlen(name) + 1, used = out->used + sizeof addr + size;
	if (used > out->room) {
		char *bytes = realloc(out->bytes, 2 * used);
		if (!bytes) return -1;
		out->bytes = bytes, out->room = 2 * used;
	}
	memcpy(out->bytes + out->used, &addr, sizeof addr);
	memcpy(out->bytes + out->used + sizeof addr, name, size);
	out->used = used;
	return 0;
}

static herr_t add_link(hid_t group, const char *name, const link_info *info, void *out) {
	return add_name(out, info->type == H5L_TYPE_HARD ? LINK_ADDR(*info) : 0, name);
}

static herr_t add_attr(hid_t object, const char *name, const H5A_info_t *info, void *out) {
	return add_name(out, 0, name);
}

herr_t hg_list_links(hid_t group, size_t limit, hg_names *out) {
	out->used = out->count = 0, out->limit = limit;
	return iterate_links(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_link, out);
}

herr_t hg_list_attrs(hid_t object, hg_names *out) {
	out->used = out->count = 0, out->limit = SIZE_MAX;
	return H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_attr, out);
}

herr_t hg_type_key(hid_t type, hg_array *out) {
	static char *key;
	static size_t room;
	size_t size = 0;
	if (H5Tencode(type, NULL, &size) < 0) return -1;
	if (size > room) {
		char *larger = realloc(key, size);
		if (!larger) return -1;
		key = larger, room = size;
	}
	if (H5Tencode(type, key, &size) < 0) return -1;
	out->type = type, out->key = key, out->key_size = size;
	return 0;
}

// describe takes over type and space.
static herr_t describe(hid_t type, hid_t space, hg_array *out) {
	out->rank = space < 0 ? -1 : H5Sget_simple_extent_dims(space, out->shape, out->max_shape);
	out->null = out->rank == 0 && H5Sget_simple_extent_type(space) == H5S_NULL;
	if (space >= 0) H5Sclose(space);
	if (type < 0) return -1;
	if (out->rank >= 0 && hg_type_key(type, out) >= 0) return 0;
	H5Tclose(type);
	return -1;
}

herr_t hg_dataset_info(hid_t dataset, hg_array *out) {
	return describe(H5Dget_type(dataset), H5Dget_space(dataset), out);
}

hid_t hg_open_attr(hid_t object, const char *name, hg_array *out) {
	hid_t attr = H5Aopen(object, name, H5P_DEFAULT);
	if (attr < 0 || describe(H5Aget_type(attr), H5Aget_space(attr), out) >= 0) return attr;
	H5Aclose(attr);
	return -1;
}

herr_t hg_finish_attr(hid_t attr, hid_t type, char *buf) {
	herr_t status = buf ? H5Aread(attr, type, buf) : 0;
	H5Tclose(type);
	return H5Aclose(attr) < 0 ? -1 : status;
}

herr_t hg_put_attr(hid_t object, const char *name, bool replace, hid_t type, hid_t space, const char *buf) {
	htri_t exists = replace ? H5Aexists(object, name) : 0;
	if (exists < 0 || (exists && H5Adelete(object, name) < 0)) return -1;
	hid_t attr = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
	if (attr < 0) return -1;
	herr_t status = buf ? H5Awrite(attr, type, buf) : 0;
	return H5Aclose(attr) < 0 ? -1 : status;
}

herr_t hg_transfer(hid_t dataset, bool write, hid_t type, hid_t dxpl, int rank, const hsize_t *start, const hsize_t *count, char *buf) {
	hid_t memory = H5S_ALL, file = H5S_ALL;
	herr_t status = 0;
	if (rank > 0) {
		memory = H5Screate_simple(rank, count, NULL), file = H5Dget_space(dataset);
		status = H5Sselect_hyperslab(file, H5S_SELECT_SET, start, NULL, count, NULL);
	}
	if (status >= 0)
		status = write ? H5Dwrite(dataset, type, memory, file, dxpl, buf) : H5Dread(dataset, type, memory, file, dxpl, buf);
	if (rank > 0) H5Sclose(memory), H5Sclose(file);
	return status;
}

herr_t hg_rehearse(hid_t dataset, hid_t type, int rank, const hsize_t *chunk, char *buf) {
	hid_t fapl = H5Pcreate(H5P_FILE_ACCESS), dcpl = H5Dget_create_plist(dataset), space = H5Screate_simple(rank, chunk, NULL);
	hid_t file = -1, trial = -1;
	// The file is in memory, and has no cache in which the chunk could stay unfiltered.
	if (H5Pset_fapl_core(fapl, 1 << 20, false) >= 0 && H5Pset_cache(fapl, 0, 0, 0, 0) >= 0)
		file = H5Fcreate("/dev/null/rehearsal", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
	if (file >= 0) trial = H5Dcreate2(file, "trial", type, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
	herr_t status = trial < 0 ? -1 : H5Dwrite(trial, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buf);
	if (status >= 0) status = H5Dread(trial, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buf);
	if (trial >= 0) H5Dclose(trial);
	if (file >= 0) H5Fclose(file);
	H5Sclose(space), H5Pclose(dcpl), H5Pclose(fapl);
	return status;
}

// Version 1.10 needs the dataspace for these two, where later ones take H5S_ALL.
herr_t hg_count_chunks(hid_t dataset, hsize_t *count) {
	hid_t space = H5Dget_space(dataset);
	herr_t status = H5Dget_num_chunks(dataset, space, count);
	H5Sclose(space);
	return status;
}

herr_t hg_nth_chunk(hid_t dataset, hsize_t n, hsize_t *start) {
	hid_t space = H5Dget_space(dataset);
	herr_t status = H5Dget_chunk_info(dataset, space, n, start, NULL, NULL, NULL);
	H5Sclose(space);
	return status;
}

herr_t hg_read_chunk(hid_t dataset, const hsize_t *start, uint32_t *skipped, char *buf, size_t room) {
#if H5_VERSION_GE(2, 0, 0)
	size_t size = room;
	herr_t status = H5Dread_chunk2(dataset, H5P_DEFAULT, start, skipped, buf, &size) < 0 || size > room ? -1 : 0;
#else
	herr_t status = H5Dread_chunk(dataset, H5P_DEFAULT, start, skipped, buf);
#endif
	return status;
}

herr_t hg_write_chunk(hid_t dataset, const hsize_t *start, uint32_t skipped, const char *buf, size_t size) {
	return H5Dwrite_chunk(dataset, H5P_DEFAULT, skipped, start, size, buf);
}

hid_t hg_transfer_class(void) { return H5P_DATASET_XFER; }
