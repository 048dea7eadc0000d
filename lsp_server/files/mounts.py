"""Finds the mounts whose files another machine can change without an event on this one."""

import os

lazy import psutil

# Any other type, such as NFS, SMB, 9p, virtiofs or a FUSE driver, counts as remote.
_LOCAL_TYPES = {
    *("bcachefs", "btrfs", "ecryptfs", "erofs", "exfat", "ext2", "ext3", "ext4", "f2fs", "fuseblk", "jfs"),
    *("ntfs", "ntfs3", "overlay", "ramfs", "rootfs", "squashfs", "tmpfs", "vfat", "xfs", "zfs"),
}


class MountTable:
    """The mounts of a Linux system at one moment."""

    def __init__(self) -> None:
        # A later mount on the same point hides an earlier one.
        self._is_local = {
            os.path.join(mount.mountpoint, ""): mount.fstype in _LOCAL_TYPES
            for mount in psutil.disk_partitions(all=True)
        }

    def list_remote_paths(self, directory: str) -> list[str]:
        """`directory` alone if it lies on a remote file system, or else the remote mount points below it."""
        prefix = os.path.join(directory, "")
        if not self._is_local.get(max(filter(prefix.startswith, self._is_local), key=len, default="")):
            return [directory]
        return [
            point[:-1]
            for point, is_local in self._is_local.items()
            if not is_local and point.startswith(prefix)
        ]
