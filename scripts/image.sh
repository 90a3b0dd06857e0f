#!/usr/bin/env bash
# Makes build/dist/oomen-VERSION-image.tar, an OCI image for each processor that has a package there, and the Helm
# chart beside it. It needs no container engine: an image is a few JSON files and a tar of the package.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "$0")/.."
umask 022

version=$(build/oomen --version | cut -d ' ' -f 2)
work=build/package/image
layout=$work/layout
types=application/vnd.oci.image

archive() {
    tar --sort=name --owner=0 --group=0 --numeric-owner --mtime=@0 "$@"
}

# Stores its input in the layout, and prints the start of the JSON that refers to it.
add_blob() {
    local type=$1 digest
    cat >$work/blob
    digest=$(sha256sum <$work/blob | cut -d ' ' -f 1)
    printf '{"mediaType": "%s", "digest": "sha256:%s", "size": %d' "$types.$type" "$digest" "$(stat -c %s $work/blob)"
    mv $work/blob "$layout/blobs/sha256/$digest"
}

# Prints the index's entry for one package.
add_image() {
    local package=$1 processor root platform layer config
    processor=$(basename "${package##*-}" .tar.gz)
    root=$work/$processor
    platform="\"architecture\": \"$([ "$processor" = aarch64 ] && echo arm64 || echo amd64)\", \"os\": \"linux\""
    mkdir -p "$root/opt/oomen"
    tar -C "$root/opt/oomen" --strip-components=1 -xzf "$package"
    archive -C "$root" -cf "$root.tar" .
    layer=$(gzip -n <"$root.tar" | add_blob layer.v1.tar+gzip)
    config=$(add_blob config.v1+json <<JSON
{$platform,
 "config": {"User": "65532:65532", "Entrypoint": ["/opt/oomen/bin/oomen"],
            "Env": ["PATH=/opt/oomen/bin", "OOMEN_AGENT=/opt/oomen/lib/oomen/liboomen.so"]},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum <"$root.tar" | cut -d ' ' -f 1)"]}}
JSON
    )
    echo "{\"schemaVersion\": 2, \"mediaType\": \"$types.manifest.v1+json\", \"config\": $config}, \"layers\": [$layer}]}" |
        add_blob manifest.v1+json
    echo ", \"platform\": {$platform}}"
}

rm -rf $work
mkdir -p $layout/blobs/sha256
images=
for package in build/dist/oomen-"$version"-linux-*.tar.gz; do
    images+=${images:+, }$(add_image "$package")
done
index=$(echo "{\"schemaVersion\": 2, \"mediaType\": \"$types.index.v1+json\", \"manifests\": [$images]}" | add_blob index.v1+json)
echo "{\"schemaVersion\": 2, \"manifests\": [$index, \"annotations\": {\"org.opencontainers.image.ref.name\": \"$version\"}}]}" >$layout/index.json
echo '{"imageLayoutVersion": "1.0.0"}' >$layout/oci-layout
archive -C $layout -cf "build/dist/oomen-$version-image.tar" oci-layout index.json blobs
archive -C packaging/helm --dereference -czf "build/dist/oomen-$version-chart.tgz" oomen
