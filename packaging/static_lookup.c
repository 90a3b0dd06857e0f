/* Part of the packaged program only. A static glibc would load the name services that /etc/nsswitch.conf lists from the
 * machine's own C library, which may be another version, or musl. The two that it has built in are enough. */
#include <nss.h>

__attribute__((constructor)) static void keep_to_built_in_services(void)
{
    __nss_configure_lookup("hosts", "files dns");
    __nss_configure_lookup("group", "files");
    __nss_configure_lookup("services", "files");
    __nss_configure_lookup("protocols", "files");
}
