package aws

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"

	"github.com/lipari-deploy/lipari/internal/bundle"
)

const (
	// uploadedMark is the metadata by which Lipari knows its objects from those of others.
	uploadedMark = "lipari"
	siteSettings = "config.json"
	uploads      = 8
)

// dashedRegions are the oldest, whose sites have a dash before the region where others have a dot.
var dashedRegions = []string{
	"us-east-1", "us-west-1", "us-west-2", "eu-west-1", "ap-southeast-1", "ap-southeast-2", "ap-northeast-1", "sa-east-1", "us-gov-west-1",
}

// A website is a bucket that anyone may read.
type website struct{ bucket }

func (w website) url() string {
	if w.endpoint != "" {
		return strings.TrimSuffix(w.endpoint, "/") + "/" + w.name()
	}
	host := w.host("s3-website")
	if slices.Contains(dashedRegions, w.region) {
		host = strings.Replace(host, ".", "-", 1)
	}
	return "http://" + w.name() + "." + host
}

func (w website) policy() string {
	return document(statement{Principal: map[string]string{"AWS": "*"}, Action: []string{"s3:GetObject"}, Resource: []string{w.arn() + "/*"}})
}

// files leaves out hidden ones, which are rarely meant for the public.
func (w website) files() (files map[string][]byte, err error) {
	files = map[string][]byte{w.With["index"]: []byte(w.With["files"])}
	if w.Archive != nil {
		if files, err = bundle.Unpack(w.Archive); err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(files, func(name string, _ []byte) bool {
		return strings.Contains("/"+strings.TrimPrefix(name, ".well-known/"), "/.")
	})
	for _, page := range []string{w.With["index"], w.With["error"]} {
		if _, found := files[page]; !found && page != "" {
			return nil, fmt.Errorf("its content has no %s at the top", page)
		}
	}
	addresses := map[string]map[string]string{}
	for _, u := range w.uses() {
		addresses[u.name] = u.values
	}
	if _, taken := files[siteSettings]; taken && len(addresses) > 0 {
		return nil, errors.New("its content has a " + siteSettings + ", where the addresses of what it uses go; rename that file")
	}
	if len(addresses) > 0 {
		files[siteSettings], err = json.Marshal(addresses)
	}
	return files, err
}

func (w website) apply(ctx context.Context) (outputs, error) {
	files, err := w.files()
	if err == nil {
		err = w.create(ctx)
	}
	if err == nil {
		err = w.onceThere(ctx, func() error { return w.sync(ctx, files) })
	}
	if err == nil {
		err = w.onceThere(ctx, func() error { return w.publish(ctx) })
	}
	return outputs{"name": w.name(), "arn": w.arn(), "url": w.url()}, err
}

func (w website) publish(ctx context.Context) error {
	settings := &types.WebsiteConfiguration{IndexDocument: &types.IndexDocument{Suffix: new(w.With["index"])}}
	if page := w.With["error"]; page != "" {
		settings.ErrorDocument = &types.ErrorDocument{Key: &page}
	}
	if _, err := w.s3.PutBucketWebsite(ctx, &s3.PutBucketWebsiteInput{Bucket: new(w.name()), WebsiteConfiguration: settings}); err != nil {
		return err
	}
	_, err := w.s3.PutPublicAccessBlock(ctx, &s3.PutPublicAccessBlockInput{Bucket: new(w.name()), PublicAccessBlockConfiguration: &types.PublicAccessBlockConfiguration{
		BlockPublicAcls: new(true), IgnorePublicAcls: new(true), BlockPublicPolicy: new(false), RestrictPublicBuckets: new(false),
	}})
	if err != nil {
		return err
	}
	return w.retry(ctx, "S3 to allow a public policy, which the account's Block Public Access may forbid", codes("AccessDenied"), func() error {
		_, err := w.s3.PutBucketPolicy(ctx, &s3.PutBucketPolicyInput{Bucket: new(w.name()), Policy: new(w.policy())})
		return err
	})
}

// sync uploads what differs, and then deletes what Lipari uploaded before and the content no longer has.
func (w website) sync(ctx context.Context, files map[string][]byte) error {
	objects, err := allPages(ctx, s3.NewListObjectsV2Paginator(w.s3, &s3.ListObjectsV2Input{Bucket: new(w.name())}),
		func(page *s3.ListObjectsV2Output) []types.Object { return page.Contents })
	if err != nil {
		return err
	}
	sums := map[string]string{}
	for _, o := range objects {
		sums[sdk.ToString(o.Key)] = strings.Trim(sdk.ToString(o.ETag), `"`)
	}
	group, uploading := errgroup.WithContext(ctx)
	group.SetLimit(uploads)
	for name, content := range files {
		if sums[name] != fmt.Sprintf("%x", md5.Sum(content)) {
			group.Go(func() error { return w.upload(uploading, name, content) })
		}
		delete(sums, name)
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var obsolete []types.ObjectIdentifier
	for name := range sums {
		head, err := w.s3.HeadObject(ctx, &s3.HeadObjectInput{Bucket: new(w.name()), Key: &name})
		if err == nil && head.Metadata[uploadedMark] != "" {
			obsolete = append(obsolete, types.ObjectIdentifier{Key: &name})
		} else if err := ignoring(err, "NotFound"); err != nil {
			return err
		}
	}
	return w.deleteObjects(ctx, obsolete)
}

func (w website) upload(ctx context.Context, name string, content []byte) error {
	_, err := w.s3.PutObject(ctx, &s3.PutObjectInput{
		Bucket: new(w.name()), Key: &name, Body: bytes.NewReader(content), Metadata: map[string]string{uploadedMark: w.deployment},
		ContentType: new(cmp.Or(mime.TypeByExtension(path.Ext(name)), http.DetectContentType(content))),
	}, func(o *s3.Options) { o.HTTPClient = w.patient })
	return err
}

func (w website) inspect(ctx context.Context) (string, error) {
	if tags, err := w.find(ctx); err != nil || tags == nil {
		return w.gone(), err
	}
	site, err := w.s3.GetBucketWebsite(ctx, &s3.GetBucketWebsiteInput{Bucket: new(w.name())})
	if err != nil {
		return "the bucket is no longer a website", ignoring(err, "NoSuchWebsiteConfiguration")
	}
	policy, err := w.s3.GetBucketPolicy(ctx, &s3.GetBucketPolicyInput{Bucket: new(w.name())})
	if err != nil {
		return "the website is no longer public", ignoring(err, "NoSuchBucketPolicy")
	}
	if _, err := w.s3.HeadObject(ctx, &s3.HeadObjectInput{Bucket: new(w.name()), Key: new(w.With["index"])}); err != nil {
		return "the website's " + w.With["index"] + " is gone", ignoring(err, "NotFound")
	}
	return w.changed(map[string]bool{
		"index page": sdk.ToString(orZero(site.IndexDocument).Suffix) != w.With["index"],
		"error page": sdk.ToString(orZero(site.ErrorDocument).Key) != w.With["error"],
		"policy":     !samePolicy(sdk.ToString(policy.Policy), w.policy()),
	}), nil
}
