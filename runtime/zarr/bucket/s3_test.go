package bucket_test

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/bucket"
)

const (
	bucketName, accessKey, secretKey = "lab", "test-access", "test-secret"
	// The variables that make the test binary one of the writers.
	endpointVar, halfVar = "BUCKET_TEST_ENDPOINT", "BUCKET_TEST_HALF"

	rows, channels, chunkRows = 8000, 16, 500
)

// client has a fixed endpoint and static keys, and so looks nothing up.
func client(endpoint string) *s3.Client {
	return s3.New(s3.Options{
		BaseEndpoint: aws.String(endpoint), Region: "us-east-1", UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider(accessKey, secretKey, ""),
		HTTPClient:  &http.Client{Transport: &http.Transport{}, Timeout: time.Minute},
	})
}

func bucketAt(t *testing.T, endpoint string) *blob.Bucket {
	b, err := s3blob.OpenBucket(t.Context(), client(endpoint), bucketName, nil)
	must(t, err)
	t.Cleanup(func() { must(t, b.Close()) })
	return b
}

func storeAt(t *testing.T, endpoint, folder string) zarr.Store {
	return bucket.Store(bucketAt(t, endpoint), folder)
}

func freePorts(t *testing.T, n int) (ports []string) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

// startS3 runs SeaweedFS on loopback, with a bucket, and returns its endpoint.
func startS3(t *testing.T) string {
	weed, dir := testenv.Tool(t, "seaweedfs", "weed"), t.TempDir()
	identities := fmt.Sprintf(`{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
		"credentials": [{"accessKey": %q, "secretKey": %q}]}]}`, accessKey, secretKey)
	must(t, os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600))
	args := []string{
		"-logtostderr", "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.peers=none", "-master.volumeSizeLimitMB=16", "-volume.max=32", "-volume.minFreeSpace=0",
		"-s3", "-s3.config=s3.json", "-s3.ip.bind=127.0.0.1", "-s3.port.iceberg=0", "-s3.iam=false",
		"-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock",
	}
	ports := freePorts(t, 8)
	for i, service := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, "-"+service+".port="+ports[2*i], "-"+service+".port.grpc="+ports[2*i+1])
	}
	var log bytes.Buffer
	server := exec.CommandContext(t.Context(), weed, args...)
	server.Dir, server.Env, server.Stdout, server.Stderr = dir, []string{"HOME=" + dir, "TMPDIR=" + dir}, &log, &log
	must(t, server.Start())
	t.Cleanup(func() {
		_ = server.Wait() // the end of the test has killed it
		if t.Failed() {
			t.Log(log.String())
		}
	})
	endpoint := "http://127.0.0.1:" + ports[0]
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	once := func(o *s3.Options) { o.RetryMaxAttempts = 1 }
	for c := client(endpoint); ; time.Sleep(200 * time.Millisecond) {
		_, _ = c.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: aws.String(bucketName)}, once)
		_, err := c.PutObject(ctx, &s3.PutObjectInput{
			Bucket: aws.String(bucketName), Key: aws.String("ready"), Body: bytes.NewReader([]byte("yes")),
		}, once)
		if err == nil || ctx.Err() != nil {
			must(t, err)
			return endpoint
		}
	}
}

func samples(box driver.Box) driver.Data {
	b := make([]byte, 2*box.Len())
	for i := range b {
		b[i] = byte((2*channels*box.Start[0] + i) % 251)
	}
	return driver.Data{Bytes: b}
}

func fillHalf(t *testing.T, place driver.Location, half int) {
	file, err := place.Update(t.Context())
	must(t, err)
	box := driver.Box{Start: []int{half * rows / 2, 0}, Count: []int{rows / 2, channels}}
	must(t, file.Write(t.Context(), "/samples", box, samples(box)))
	must(t, file.Flush(t.Context()))
	must(t, file.Close())
}

func TestTwoProcessesFillOneArrayInS3(t *testing.T) {
	if half, err := strconv.Atoi(os.Getenv(halfVar)); err == nil {
		fillHalf(t, zarr.In(storeAt(t, os.Getenv(endpointVar), "day 1.zarr")), half)
		return
	}
	if testing.Short() {
		t.Skip("it starts a server")
	}
	ctx, endpoint := t.Context(), startS3(t)
	checkRanges(t, storeAt(t, endpoint, "ranges"))
	checkReaderAt(t, bucketAt(t, endpoint))
	shape := []int{rows, channels}
	for _, format := range []int{2, 3} { // the second replaces the first
		place := zarr.In(storeAt(t, endpoint, "day 1.zarr"), zarr.Format(format))
		file, err := place.Create(ctx)
		must(t, err)
		must(t, file.Make(ctx, "/samples", &driver.Node{
			Kind: driver.Dataset, Type: dtype.Type{Kind: dtype.Int, Size: 2}, Shape: shape,
			Storage: driver.Storage{Chunks: []int{chunkRows, channels}},
		}))
		must(t, file.Flush(ctx))
		must(t, file.Close())

		var writers []*exec.Cmd
		for _, half := range []string{"0", "1"} {
			writer := exec.CommandContext(ctx, os.Args[0], "-test.run=^"+t.Name()+"$")
			writer.Env, writer.Stdout = append(os.Environ(), endpointVar+"="+endpoint, halfVar+"="+half), new(bytes.Buffer)
			must(t, writer.Start())
			writers = append(writers, writer)
		}
		for _, writer := range writers {
			if err := writer.Wait(); err != nil {
				t.Fatalf("a writer failed: %v\n%s", err, writer.Stdout)
			}
		}

		file, err = place.Open(ctx)
		must(t, err)
		want := samples(driver.Whole(shape))
		got := driver.Data{Bytes: make([]byte, len(want.Bytes))}
		must(t, file.Read(ctx, "/samples", driver.Whole(shape), got))
		names, err := file.List(ctx, "/")
		must(t, file.Close())
		if !bytes.Equal(got.Bytes, want.Bytes) || !slices.Equal(names, []string{"samples"}) {
			t.Errorf("format %d: the samples differ, or the store lists %q (%v)", format, names, err)
		}
	}
}
