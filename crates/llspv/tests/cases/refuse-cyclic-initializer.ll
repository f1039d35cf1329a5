@ring = addrspace(1) global ptr addrspace(1) @ring
