# A photo put in a bucket calls a function, which tells a Java application on OpenStack through a queue.
#   lipari up examples/photos/photos.yaml --catalog examples/photos/catalog
version: 1
name: photos
target:
  aws: {region: eu-west-1}
  openstack: {}
services:
  uploads: {component: s3-bucket}
  inbox: {component: sqs-queue}
  describe:
    component: lambda-function
    on:
      uploads: {type: put}
    use: [inbox]
    set: {code: ./describe, inbox.access: send}
  photo-reader:
    target: openstack
    use: {queue: inbox}
