#!/bin/busybox sh
# shellcheck shell=dash
# A guest's first process. The first disk becomes its root, read-only, and the second /var/tmp.
set -e
/bin/busybox --install -s /bin

for module in /modules/*; do
  insmod "$module"
done
mkdir -p /dev /guest
mount -t devtmpfs devtmpfs /dev
mount -t ext4 -o ro /dev/vda /guest
cd /guest
mount -t proc proc proc
mount -t sysfs sysfs sys
mount -t devtmpfs devtmpfs dev
mkdir dev/pts dev/shm
mount -t devpts -o ptmxmode=666 devpts dev/pts
for folder in dev/shm run tmp; do
  mount -t tmpfs tmpfs $folder
done
mount -t ext4 dev/vdb var/tmp
chmod 1777 var/tmp
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr

# After a plain chroot, the kernel would refuse user namespaces.
exec switch_root /guest /bin/bash /var/tmp/stage/tests/kernels/guest.sh "$@"
