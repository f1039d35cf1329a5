/* Compiles a file of LLVM IR to SPIR-V.
 *
 *     cc compile.c $(pkg-config --cflags --libs llspv) -o compile
 *     ./compile INPUT OUTPUT [OPTION...]
 */
#include <llspv.h>
#include <stdio.h>
#include <stdlib.h>

static void *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *bytes = length < 0 ? NULL : malloc((size_t)length + 1);
    if (bytes) {
        rewind(file);
        *size = fread(bytes, 1, (size_t)length, file);
    }
    fclose(file);
    return bytes;
}

static int write_file(const char *path, const uint32_t *words, size_t count) {
    FILE *file = fopen(path, "wb");
    if (!file) return 0;
    size_t written = fwrite(words, sizeof *words, count, file);
    return fclose(file) == 0 && written == count;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fprintf(stderr, "usage: %s INPUT OUTPUT [OPTION...]\n", argv[0]);
        return 2;
    }
    size_t size = 0;
    void *bytes = read_file(argv[1], &size);
    if (!bytes) {
        perror(argv[1]);
        return 1;
    }

    llspv_result *result = llspv_compile(bytes, size, (const char *const *)argv + 3, (size_t)argc - 3);
    free(bytes);

    int status = 1;
    if (llspv_result_status(result) != LLSPV_STATUS_OK) {
        fprintf(stderr, "%s\n", llspv_result_message(result));
    } else if (!write_file(argv[2], llspv_result_words(result), llspv_result_word_count(result))) {
        perror(argv[2]);
    } else {
        status = 0;
    }
    llspv_result_free(result);
    return status;
}
