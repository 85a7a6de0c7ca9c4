# Chapter 13: one command sizes a service.
build/bin/poollab size --rate 300 --p50 40ms --p99 900ms --timeout 2s --connections 10 --hold 20ms
