#include "agent/hotspot/vmstructs.h"

#include "agent/os/library.h"
#include <stdio.h>
#include <string.h>

/* An array of entries that ends with one whose name is null. */
struct table {
    uintptr_t first, stride, name, value;
};

static struct {
    struct loaded_library library;
    struct table fields, types, ints, longs;
    uintptr_t field_name, field_type, field_is_static, field_address;
    uintptr_t flags, flag_count, flag_stride, flag_name, flag_address;
} vm;

static uintptr_t exported_word(bool *found, const char *kind, const char *suffix)
{
    char name[80];
    (void)snprintf(name, sizeof name, "gHotSpotVM%s%s", kind, suffix);
    const uintptr_t *word = library_export(&vm.library, name);
    *found = *found && word;
    return word ? *word : 0;
}

static struct table open_table(bool *found, const char *kind, const char *name, const char *value)
{
    return (struct table){exported_word(found, kind, "s"), exported_word(found, kind, "EntryArrayStride"),
                          exported_word(found, kind, name), exported_word(found, kind, value)};
}

bool vm_open(const void *address_in_libjvm)
{
    if (!library_holding(address_in_libjvm, &vm.library))
        return false;

    bool found = true;
    vm.fields = open_table(&found, "Struct", "EntryTypeNameOffset", "EntryOffsetOffset");
    vm.types = open_table(&found, "Type", "EntryTypeNameOffset", "EntrySizeOffset");
    vm.ints = open_table(&found, "IntConstant", "EntryNameOffset", "EntryValueOffset");
    vm.longs = open_table(&found, "LongConstant", "EntryNameOffset", "EntryValueOffset");
    vm.field_name = exported_word(&found, "Struct", "EntryFieldNameOffset");
    vm.field_type = exported_word(&found, "Struct", "EntryTypeStringOffset");
    vm.field_is_static = exported_word(&found, "Struct", "EntryIsStaticOffset");
    vm.field_address = exported_word(&found, "Struct", "EntryAddressOffset");
    if (!found)
        return false;

    struct vm_lookup lookup = {0};
    vm.flags = vm_static_word(&lookup, "JVMFlag::flags|Flag::flags");
    vm.flag_stride = vm_size(&lookup, "JVMFlag|Flag");
    vm.flag_name = vm_field(&lookup, "JVMFlag::_name|Flag::_name");
    vm.flag_address = vm_field(&lookup, "JVMFlag::_addr|Flag::_addr");
    const uintptr_t flag_count = vm_static_word(&lookup, "JVMFlag::numFlags|Flag::numFlags");
    vm.flag_count = lookup.missing ? 0 : flag_count;
    return !lookup.missing;
}

void vm_close(void)
{
    vm.flag_count = 0;
}

const char *vm_library_path(void)
{
    return vm.library.path;
}

uintptr_t vm_library_base(void)
{
    return vm.library.base;
}

bool vm_library_holds(uintptr_t address)
{
    return address >= vm.library.base && address < vm.library.end;
}

static bool names(uintptr_t pointer_to_text, const char *wanted, size_t length)
{
    const char *text = (const char *)peek_word(pointer_to_text);
    return text && text[0] == wanted[0] && strncmp(text, wanted, length) == 0 && text[length] == '\0';
}

/* The entry for the first alternative that the table has, or 0. */
static uintptr_t find(const struct table *table, const char *query)
{
    for (const char *name = query; *name; name += *name == '|') {
        const char *end = strchrnul(name, '|');
        const char *field = table == &vm.fields ? (const char *)memrchr(name, ':', (size_t)(end - name)) + 1 : NULL;
        const size_t length = (size_t)((field ? field - 2 : end) - name);
        for (uintptr_t entry = table->first; entry && peek_word(entry + table->name); entry += table->stride)
            if (names(entry + table->name, name, length) &&
                (!field || names(entry + vm.field_name, field, (size_t)(end - field))))
                return entry;
        name = end;
    }
    return 0;
}

static uintptr_t absent(struct vm_lookup *lookup, const char *query)
{
    if (lookup && !lookup->missing)
        lookup->missing = query;
    return VM_ABSENT;
}

uintptr_t vm_field(struct vm_lookup *lookup, const char *query)
{
    const uintptr_t entry = find(&vm.fields, query);
    if (!entry)
        return absent(lookup, query);
    return peek_word(entry + (peek_u32(entry + vm.field_is_static) ? vm.field_address : vm.fields.value));
}

uintptr_t vm_member(struct vm_lookup *lookup, const char *query, uintptr_t object)
{
    const uintptr_t entry = find(&vm.fields, query);
    return vm_field(lookup, query) + (entry && !peek_u32(entry + vm.field_is_static) ? object : 0);
}

bool vm_field_has_type(const char *query, const char *type)
{
    const uintptr_t entry = find(&vm.fields, query);
    const char *actual = entry ? (const char *)peek_word(entry + vm.field_type) : NULL;
    return actual && strncmp(actual, type, strlen(type)) == 0;
}

uintptr_t vm_size(struct vm_lookup *lookup, const char *query)
{
    const uintptr_t entry = find(&vm.types, query);
    return entry ? peek_word(entry + vm.types.value) : absent(lookup, query);
}

uintptr_t vm_constant(struct vm_lookup *lookup, const char *query)
{
    uintptr_t entry = find(&vm.longs, query);
    if (entry)
        return peek_word(entry + vm.longs.value);
    entry = find(&vm.ints, query);
    return entry ? peek_u32(entry + vm.ints.value) : absent(lookup, query);
}

uintptr_t vm_static_word(struct vm_lookup *lookup, const char *query)
{
    const uintptr_t address = vm_field(lookup, query);
    return address == VM_ABSENT ? 0 : peek_word(address);
}

uint32_t vm_static_u32(struct vm_lookup *lookup, const char *query)
{
    const uintptr_t address = vm_field(lookup, query);
    return address == VM_ABSENT ? 0 : peek_u32(address);
}

static uintptr_t flag_address(const char *name)
{
    const size_t length = strlen(name);
    for (uintptr_t i = 0; i < vm.flag_count; i++)
        if (names(vm.flags + i * vm.flag_stride + vm.flag_name, name, length))
            return peek_word(vm.flags + i * vm.flag_stride + vm.flag_address);
    return 0;
}

bool vm_flag_exists(const char *name)
{
    return flag_address(name) != 0;
}

bool vm_flag_is_on(const char *name)
{
    const uintptr_t address = flag_address(name);
    return address && peek_u8(address);
}

uint64_t vm_flag_u64(const char *name)
{
    const uintptr_t address = flag_address(name);
    return address ? peek_word(address) : UNKNOWN;
}

uint64_t vm_flag_u32(const char *name)
{
    const uintptr_t address = flag_address(name);
    return address ? peek_u32(address) : UNKNOWN;
}

const char *vm_flag_text(const char *name)
{
    const uintptr_t address = flag_address(name);
    return address && peek_word(address) ? (const char *)peek_word(address) : "";
}
