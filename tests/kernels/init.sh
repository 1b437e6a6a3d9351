#!/bin/busybox sh
# shellcheck shell=dash
# A guest's first process. Its root becomes the host's, read-only, with the disk as /var/tmp.
set -e
/bin/busybox --install -s /bin

for module in /modules/*; do
  insmod "$module"
done
mkdir /host
mount -t 9p -o trans=virtio,version=9p2000.L,ro,cache=loose,msize=512000 host /host
cd /host
mount -t proc proc proc
mount -t sysfs sysfs sys
mount -t devtmpfs devtmpfs dev
mkdir dev/pts dev/shm
mount -t devpts -o ptmxmode=666 devpts dev/pts
for folder in dev/shm run tmp; do
  mount -t tmpfs tmpfs $folder
done
mount -t ext4 dev/vda var/tmp
chmod 1777 var/tmp
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr

# After a plain chroot, the kernel would refuse user namespaces.
exec switch_root /host /bin/bash /var/tmp/stage/tests/kernels/guest.sh "$@"
