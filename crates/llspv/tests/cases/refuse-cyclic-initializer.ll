@ring = addrspace(2) constant ptr addrspace(2) @ring
