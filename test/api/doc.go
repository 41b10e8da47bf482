// Package api has black-box tests of the service. Each runs over gRPC and over REST, against
// servers started in this process.
package api
