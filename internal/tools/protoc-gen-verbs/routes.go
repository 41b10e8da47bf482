package main

import (
	"net/http"
	"strings"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/proto"
)

// A route is an RPC's HTTP annotation, with each field under its JSON name.
type route struct {
	RPC, Method, Path, Body string
}

func routesIn(files []*protogen.File) (routes []route) {
	for _, file := range files {
		for _, service := range file.Services {
			for _, rpc := range service.Methods {
				if r := routeOf(rpc); r.Path != "" {
					routes = append(routes, r)
				}
			}
		}
	}
	return routes
}

func routeOf(rpc *protogen.Method) route {
	rule := proto.GetExtension(rpc.Desc.Options(), annotations.E_Http).(*annotations.HttpRule)
	r := route{RPC: rpc.GoName, Body: rule.GetBody()}
	for method, path := range map[string]string{
		http.MethodGet: rule.GetGet(), http.MethodPost: rule.GetPost(), http.MethodPatch: rule.GetPatch(), http.MethodDelete: rule.GetDelete(),
	} {
		if path != "" {
			r.Method, r.Path = method, strings.TrimPrefix(path, "/v1")
		}
	}
	for _, field := range rpc.Input.Fields {
		r.Path = strings.ReplaceAll(r.Path, "{"+field.Desc.TextName()+"}", "{"+field.Desc.JSONName()+"}")
		if field.Desc.TextName() == rule.GetBody() {
			r.Body = field.Desc.JSONName()
		}
	}
	return r
}
