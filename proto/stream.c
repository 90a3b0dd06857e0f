#include "proto/stream.h"

#include "proto/endian.h"
#include "proto/frame.h"

#include <string.h>

enum { VERSION_AT = 8, TOKEN_SIZE_AT = 12, MAXSIZE_AT = 16 };

static const uint8_t MAGIC[8] = {0x89, 'O', 'O', 'M', 'E', 'N', 'H', 'I'};

size_t hello_encode(const struct hello *hello, uint8_t bytes[HELLO_MAX_BYTES])
{
    memcpy(bytes, MAGIC, sizeof MAGIC);
    endian_store(bytes + VERSION_AT, 4, FORMAT_VERSION);
    endian_store(bytes + TOKEN_SIZE_AT, 4, hello->token.size_bytes);
    endian_store(bytes + MAXSIZE_AT, 8, hello->maxsize_bytes);
    memcpy(bytes + HELLO_FIXED_BYTES, hello->token.text, hello->token.size_bytes);
    return HELLO_FIXED_BYTES + hello->token.size_bytes;
}

enum hello_status hello_decode(const uint8_t *data, size_t size_bytes, struct hello *hello)
{
    if (memcmp(data, MAGIC, size_bytes < sizeof MAGIC ? size_bytes : sizeof MAGIC) != 0)
        return HELLO_FOREIGN;
    if (size_bytes < HELLO_FIXED_BYTES)
        return HELLO_INCOMPLETE;
    if (endian_load(data + VERSION_AT, 4) > FORMAT_VERSION)
        return HELLO_NEWER;
    const size_t token_bytes = endian_load(data + TOKEN_SIZE_AT, 4);
    if (token_bytes > TOKEN_MAX_BYTES)
        return HELLO_FOREIGN;
    if (size_bytes < HELLO_FIXED_BYTES + token_bytes)
        return HELLO_INCOMPLETE;
    *hello = (struct hello){.maxsize_bytes = endian_load(data + MAXSIZE_AT, 8), .token.size_bytes = token_bytes};
    memcpy(hello->token.text, data + HELLO_FIXED_BYTES, token_bytes);
    return HELLO_SOUND;
}
