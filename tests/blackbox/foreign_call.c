/* Calls getpid through another system-call ABI of x86-64: foreign_call i386|x32
 * It exits 0 if the call returns at all, since a kernel without x32 answers ENOSYS. */
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    I386_GETPID = 20,
    X32_BIT = 0x40000000
};

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    long result = I386_GETPID;
    if (strcmp(argv[1], "x32") == 0)
        result = syscall(X32_BIT | SYS_getpid);
#ifdef __x86_64__
    else
        __asm__ volatile("int $0x80" : "+a"(result) : : "r8", "r9", "r10", "r11", "memory");
#endif
    puts(result == getpid() ? "served" : "refused");
    return 0;
}
